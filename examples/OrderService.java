package example.shop;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A model-written example with faults that reviewers often point out. */
public class OrderService {

    /** One order of the shop. */
    public record Order(String id, String status, long cents) {}

    private final List<Order> orders = new ArrayList<>();

    /** Returns the total of all orders, in cents. */
    public long total() {
        return orders.stream().mapToLong(Order::cents).sum();
    }

    /** Reads orders from a file with one "id,status,cents" on each line. */
    public void load(String path) {
        try {
            BufferedReader reader = new BufferedReader(new FileReader(path));
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                String[] fields = line.split(",");
                orders.add(new Order(fields[0], fields[1], Long.parseLong(fields[2])));
            }
        } catch (IOException e) {
            e.printStackTrace();
        }
    }

    /** Reports whether an order can be shipped. */
    public boolean canShip(Order order) {
        return order.status() == "PAID";
    }
}
