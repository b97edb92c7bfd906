import java.util.HashMap;
import java.util.Map;

/** Churn PERCENT: counts words, that share of the usual number. */
public class Churn {
    public static void main(String[] arguments) {
        Map<String, Integer> counts = new HashMap<>();
        long rounds = 150_000L * Integer.parseInt(arguments[0]);
        for (long i = 0; i < rounds; i++)
            counts.merge("word" + i % 5000, 1, Integer::sum);
        System.exit(counts.size() == 5000 ? 0 : 1);
    }
}
