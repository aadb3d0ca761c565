/** Lets the thread that creates it finish its work when the JVM gets SIGTERM. */
class Shutdown {
    private volatile boolean requested;

    Shutdown() {
        Thread worker = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            requested = true;
            try {
                worker.join();
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
            }
        }));
    }

    boolean requested() {
        return requested;
    }
}
