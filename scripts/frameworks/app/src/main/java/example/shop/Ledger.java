package example.shop;

import jakarta.annotation.PostConstruct;
import java.util.ArrayList;
import java.util.List;
import lombok.extern.slf4j.Slf4j;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

@Slf4j
@Service
public class Ledger { // never: final
    @Autowired
    private Purchases purchases; // never: final

    @Value("${shop.name}")
    private String name = "unnamed"; // never: final

    @Value("${shop.limit}")
    private int limit = 1; // never: final

    private List<String> events = new ArrayList<>();

    @PostConstruct
    private void open() { // never: static
        log.info("Opened");
    }

    @Transactional
    public Long buy(String customer) { // never: private|static
        Purchase purchase = new Purchase(customer);
        events.add(customer);
        return purchases.save(purchase).getId();
    }

    @Transactional(readOnly = true)
    public String describe(Long id) { // never: private|static
        final var purchase = purchases.getReferenceById(id);
        return name + limit + " " + purchase.describe();
    }

    @Transactional
    protected boolean inTransaction() { // never: private|static|final
        return TransactionSynchronizationManager.isActualTransactionActive();
    }
}
