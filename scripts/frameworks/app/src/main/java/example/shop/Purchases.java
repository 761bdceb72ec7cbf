package example.shop;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;

public interface Purchases extends JpaRepository<Purchase, Long> {
    List<Purchase> findByCustomer(String customer);
}
