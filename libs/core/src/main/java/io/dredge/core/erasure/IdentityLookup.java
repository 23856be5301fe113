package io.dredge.core.erasure;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Everything that an {@link IdentityMatcher} may ask about the wanted identities of one type. Each {@code find} gives an
 * identity's number, or {@link IdentityMatcher#NONE}. A matcher must not learn of them in any other way, because a
 * file's filter consists of the look-ups that a {@link LookupRecorder} has seen.
 */
interface IdentityLookup {
    MatchingRule rule();

    /** Whether some identities are known only by a hash, so that every value has to be looked up. */
    boolean hasDigests();

    Collection<String> normalForms();

    /** The identity that the text is, or is the digest of. */
    int find(String text, String normal);

    int findRespelled(String number);

    int findRounded(double value);

    int findNational(String digits);

    /** @param readings the numbers that the text could be */
    int findCountryless(String text, List<String> readings);

    /** Announces a comparison with the {@link #normalForms} that is not a look-up, such as one with a range. */
    void beginComparison();

    /** See {@link IdentityMatcher#lookupKeys}. */
    Optional<Map<IdentityFormat, Collection<String>>> keys();
}
