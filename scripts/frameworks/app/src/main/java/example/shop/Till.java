package example.shop;

import example.pricing.Basket;
import java.time.Clock;
import lombok.AllArgsConstructor;
import lombok.Getter;

@Getter
@AllArgsConstructor
public class Till {
    private Basket basket;
    private Clock clock;
}
