package example.shop;

import lombok.AllArgsConstructor;
import lombok.Builder;
import lombok.Getter;
import lombok.NoArgsConstructor;
import lombok.Setter;

@Getter
@Builder
@NoArgsConstructor
@AllArgsConstructor
public class Receipt {
    private String customer; // never: final

    @Builder.Default
    private String footer = "Thank you"; // never: final

    public static class Stamp {
        @Setter
        private boolean paid = false; // never: final
    }
}
