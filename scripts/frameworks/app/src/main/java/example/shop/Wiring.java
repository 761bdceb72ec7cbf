package example.shop;

import example.pricing.Basket;
import java.time.Clock;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration
public class Wiring { // never: final
    @Bean
    public Clock clock() { // never: private|static|final
        return Clock.systemUTC();
    }

    @Bean
    protected Basket basket() { // never: private|static|final
        Basket basket = new Basket();
        basket.add("bag", 10);
        return basket;
    }

    @Bean
    Till till() { // never: private|static|final
        return new Till(basket(), clock());
    }
}
