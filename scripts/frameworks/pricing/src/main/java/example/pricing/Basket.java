package example.pricing;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Compiled for Java 8, which has no local type inference. */
public class Basket {
    private List<Line> lines = new ArrayList<>();

    public void add(String name, int cents) {
        Line line = new Line(); // never: var
        line.setName(name);
        line.setCents(cents);
        lines.add(line);
    }

    public int total() {
        final Map<String, Integer> byName = new HashMap<String, Integer>(); // never: var
        for (final Line line : lines) { // never: var
            byName.merge(line.getName(), line.getCents(), Integer::sum);
        }
        int total = 0;
        for (Map.Entry<String, Integer> entry : byName.entrySet()) { // never: var
            total += entry.getValue();
        }
        return total;
    }

    public String describe() {
        final StringBuilder text = new StringBuilder(); // never: var
        if (lines.size() == 0) {
            return "empty";
        } else {
            return text.append(total()).toString();
        }
    }
}
