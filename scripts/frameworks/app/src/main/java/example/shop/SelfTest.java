package example.shop;

import example.pricing.Basket;
import java.util.Objects;
import lombok.RequiredArgsConstructor;
import org.springframework.stereotype.Component;

/** Fails if a fix undid an injection, a proxy or a generated method. */
@Component
@RequiredArgsConstructor
public class SelfTest {
    private final Ledger ledger;
    private final Audit audit;
    private final Greeter greeter;
    private final Till till;
    private final Basket basket;

    void run() {
        Long id = ledger.buy("Ann");
        expect("corner7 Ann x10", ledger.describe(id));
        expect(true, ledger.inTransaction());
        expect(true, audit.inTransaction());
        expect("Hello Ann EUR Z", greeter.greet("Ann"));
        expect(basket, till.getBasket());
        expect("10", basket.describe());
        expect("Ann", Receipt.builder().customer("Ann").build().getCustomer());
        expect("Bye", new Receipt("Ann", "Bye").getFooter());
        new Receipt.Stamp().setPaid(true);
    }

    private void expect(Object wanted, Object got) {
        if (!Objects.equals(wanted, got)) {
            throw new IllegalStateException(wanted + " != " + got);
        }
    }
}
