package example.pricing;

import lombok.Data;

@Data
public class Line {
    private String name = ""; // never: final
    private int cents = 0; // never: final
}
