package example.shop;

import java.time.Clock;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;

@Component
public class Greeter {
    private Settings settings;
    private Runnable optional;

    @Autowired
    protected Clock clock; // never: final

    public Greeter(Settings settings, @Autowired(required = false) Runnable optional) {
        this.settings = settings;
        this.optional = optional; // never: requireNonNull
    }

    public String greet(String customer) {
        if (optional != null)
            optional.run();
        String greeting = prefix() + customer;
        return greeting + " " + settings.getCurrency() + " " + clock.getZone();
    }

    private String prefix() {
        return "Hello ";
    }
}
