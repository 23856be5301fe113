package io.dredge.core.erasure.state;

import io.dredge.core.erasure.Identity;

/** @param place its line or number in the request; for a linked identity, that of the one it is linked to */
public record NamedIdentity(int place, Identity identity) {}
