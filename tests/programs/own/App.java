// The time is the JDK's, on behalf of dedupe.
public class App {
    static int dedupe(java.math.BigInteger number) {
        return number.pow(60).toString().length(); // slow
    }

    public static void main(String[] words) {
        for (int i = 0; i < 15000; i++)
            dedupe(java.math.BigInteger.valueOf(1234567891L + i));
    }
}
