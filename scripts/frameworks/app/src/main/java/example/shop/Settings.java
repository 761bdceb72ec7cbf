package example.shop;

import java.util.ArrayList;
import java.util.List;
import lombok.Getter;
import lombok.Setter;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.stereotype.Component;

@Getter
@Setter
@Component
@ConfigurationProperties("shop")
public class Settings {
    private String currency = "USD"; // never: final
    private List<String> tags = new ArrayList<>(); // never: final
}
