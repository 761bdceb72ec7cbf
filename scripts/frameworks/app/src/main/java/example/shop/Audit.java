package example.shop;

import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Here the class carries the annotation, and its methods show nothing. */
@Service
@Transactional
public class Audit { // never: final
    public boolean inTransaction() { // never: private|static|final
        return TransactionSynchronizationManager.isActualTransactionActive();
    }
}
