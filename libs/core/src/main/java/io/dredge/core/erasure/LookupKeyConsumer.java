package io.dredge.core.erasure;

/** Receives the keys under which a search looks up what it reads. It must be safe for many threads. */
public interface LookupKeyConsumer {
    LookupKeyConsumer IGNORING = new LookupKeyConsumer() {
        @Override
        public void accept(String type, IdentityFormat format, String key) {}

        @Override
        public void markIncomplete() {}
    };

    /** @param format the digest that the key looks like, if it is looked up as one */
    void accept(String type, IdentityFormat format, String key);

    /** Some value can match without sharing a key with the identity, so the keys do not tell who is absent. */
    void markIncomplete();
}
