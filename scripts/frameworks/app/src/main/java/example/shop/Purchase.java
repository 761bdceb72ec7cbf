package example.shop;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;

@Entity
public class Purchase { // never: final
    @Id
    @GeneratedValue
    private Long id; // never: final

    private String customer; // never: final

    private int quantity = 1; // never: final

    @ElementCollection
    private List<String> notes = new ArrayList<>(); // never: final

    protected Purchase() { // never: private
        this.customer = null;
    }

    public Purchase(String customer) {
        this.customer = customer;
    }

    public Long getId() {
        return id;
    }

    public String describe() {
        return customer + " x" + quantity + notes.size();
    }
}
