package io.dredge.tables.contract;

import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.storage.LocalStorage;
import io.dredge.storage.Storage;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Local storage that fails every call from the moment at which a commit has landed, that call's answer included. */
final class OutageAfterCommit implements InvocationHandler {
    private static final Set<String> WRITES = Set.of("create", "write", "writeIfAbsent", "move");

    private final Storage storage = new LocalStorage();
    private final Predicate<String> isCommitFile;
    private volatile @Nullable String commitFile;

    private OutageAfterCommit(Predicate<String> isCommitFile) {
        this.isCommitFile = isCommitFile;
    }

    static Storage of(Predicate<String> isCommitFile) {
        return (Storage) Proxy.newProxyInstance(
                Storage.class.getClassLoader(), new Class<?>[] {Storage.class}, new OutageAfterCommit(isCommitFile));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.getDeclaringClass() == Object.class) {
            return method.invoke(this, arguments);
        }
        failIfCommitted();
        if (WRITES.contains(method.getName())) {
            for (Object argument : arguments) {
                if (argument instanceof String location && isCommitFile.test(location)) {
                    commitFile = location;
                }
            }
        }
        try {
            Object result = method.invoke(storage, arguments);
            failIfCommitted();
            return result;
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private void failIfCommitted() {
        if (commitFile != null && storage.stat(commitFile).isPresent()) {
            throw new DredgeException(ErrorCode.STORAGE_FAILED, "Storage is out of reach");
        }
    }
}
