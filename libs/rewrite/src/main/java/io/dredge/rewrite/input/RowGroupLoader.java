package io.dredge.rewrite.input;

import io.dredge.rewrite.calendar.FileCalendar;
import io.dredge.rewrite.format.ByteRange;
import io.dredge.rewrite.format.ByteSlice;
import io.dredge.rewrite.format.Footer.Chunk;
import io.dredge.rewrite.format.Footer.Group;
import io.dredge.rewrite.format.ReadFailures;
import io.dredge.rewrite.format.SourceFile;
import io.dredge.rewrite.model.RewriteInput;
import io.dredge.rewrite.resources.MemoryArena;
import io.dredge.rewrite.resources.TaskGroup;
import io.dredge.rewrite.schema.LeafMapping;
import io.dredge.storage.Storage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the inputs in order, a buffer of row groups at a time. A small file costs one request. A large one is read by
 * row groups, and a row group that is larger than a buffer is left to be fetched page by page.
 */
public final class RowGroupLoader {
    private static final int TAIL = 64 << 10;

    /** Reading all of such a file costs no more than a second request. */
    private static final int SMALL_FILE = 512 << 10;

    private final Storage storage;
    private final RewriteTask task;
    private final TaskGroup taskGroup;
    private final long limit;
    private final long[] rows;
    private final Deque<Piece> pieces = new ArrayDeque<>();
    private int nextInput;
    private long bytesLeft;

    /** A small file, or a row group of a large file that is open. */
    private record Piece(int input, long size, @Nullable SourceFile file, List<Group> groups) {}

    /** A buffer holds at most {@code limit} bytes. */
    public RowGroupLoader(Storage storage, RewriteTask task, TaskGroup taskGroup, long limit) {
        this.storage = storage;
        this.task = task;
        this.taskGroup = taskGroup;
        this.limit = limit;
        this.rows = new long[task.inputs().size()];
        this.bytesLeft = task.inputSize();
    }

    /** All rows of one input, of which only the end is read at once. The rest is fetched when it is asked for. */
    public static InputRowRange unloaded(Storage storage, RewriteTask task, int index) {
        RewriteInput input = task.inputs().get(index);
        int tail = (int) Math.max(0, input.size() <= SMALL_FILE ? input.size() : TAIL);
        SourceFile file = SourceFile.open(storage, input.location(), input.size(), ByteSlice.allocate(tail));
        List<InputRowGroup> parts = new ArrayList<>();
        addParts(task, index, file, file.footer().groups(), parts);
        return new RowGroupBuffer(new MemoryArena(), parts, task.options().codec())
                .take(Double.MAX_VALUE, Integer.MAX_VALUE);
    }

    public boolean hasNext() {
        return !pieces.isEmpty() || nextInput < rows.length;
    }

    /** Once every buffer has been loaded: the rows that each input's footer states. */
    public List<Long> inputRows() {
        return Arrays.stream(rows).boxed().toList();
    }

    /** Starts to load a buffer of at most about {@code wanted} bytes. What is left is shared out evenly. */
    public Supplier<RowGroupBuffer> load(long wanted) {
        long bufferCount = Math.max(1, (long) Math.ceil((double) bytesLeft / Math.max(1, Math.min(wanted, limit))));
        long target = bufferCount == 1 ? limit : bytesLeft / bufferCount;
        openAhead(target);
        List<Piece> chosen = new ArrayList<>();
        long size = 0;
        while (!pieces.isEmpty()
                && (chosen.isEmpty() || hasRoom(size, pieces.getFirst().size(), target))) {
            Piece piece = pieces.removeFirst();
            size += piece.size();
            int last = chosen.size() - 1;
            if (last >= 0 && chosen.get(last).input() == piece.input()) {
                chosen.get(last).groups().addAll(piece.groups());
            } else {
                chosen.add(piece);
            }
        }
        bytesLeft -= size;
        return start(chosen);
    }

    private boolean hasRoom(long size, long more, long target) {
        return size + more / 2 <= target && size + more <= limit + limit / 8;
    }

    /** Reads the footers of the large files among the next bytes. */
    private void openAhead(long bytes) {
        long ahead = pieces.stream().mapToLong(Piece::size).sum();
        int first = nextInput;
        Map<Integer, SourceFile> large = new ConcurrentHashMap<>();
        List<Runnable> reads = new ArrayList<>();
        for (; nextInput < rows.length && ahead <= bytes; nextInput++) {
            int index = nextInput;
            long size = task.inputs().get(index).size();
            ahead += size;
            if (size > Math.min(MemoryArena.SLAB, limit)) {
                reads.add(() -> large.put(index, open(index, ByteSlice.allocate((int) Math.min(size, TAIL)))));
            }
        }
        taskGroup.readAll(reads).run();
        for (int index = first; index < nextInput; index++) {
            SourceFile file = large.get(index);
            long size = task.inputs().get(index).size();
            if (file == null) {
                pieces.add(new Piece(index, size, null, List.of()));
                continue;
            }
            bytesLeft -= size;
            for (Group group : file.footer().groups()) {
                pieces.add(new Piece(index, group.size(), file, new ArrayList<>(List.of(group))));
                bytesLeft += group.size();
            }
        }
    }

    private SourceFile open(int index, ByteSlice tail) {
        RewriteInput input = task.inputs().get(index);
        SourceFile file = SourceFile.open(storage, input.location(), input.size(), tail);
        rows[index] = file.footer().rows();
        return file;
    }

    private Supplier<RowGroupBuffer> start(List<Piece> chosen) {
        MemoryArena arena = new MemoryArena();
        List<Runnable> reads = new ArrayList<>();
        List<List<InputRowGroup>> parts = new ArrayList<>();
        for (Piece piece : chosen) {
            List<InputRowGroup> own = new ArrayList<>();
            parts.add(own);
            SourceFile large = piece.file();
            if (large == null) {
                reads.add(() -> {
                    SourceFile file = open(piece.input(), arena.allocate((int) Math.max(0, piece.size())));
                    addParts(task, piece.input(), file, file.footer().groups(), own);
                });
            } else {
                SourceFile file = plan(large, spanOf(piece, Chunk::pages), arena, reads);
                file = plan(file, spanOf(piece, Chunk::columnIndex), arena, reads);
                file = plan(file, spanOf(piece, Chunk::offsetIndex), arena, reads);
                addParts(task, piece.input(), file, piece.groups(), own);
            }
        }
        Runnable loaded = taskGroup.readAll(reads);
        return () -> {
            loaded.run();
            return new RowGroupBuffer(
                    arena,
                    parts.stream().flatMap(List::stream).toList(),
                    task.options().codec());
        };
    }

    private static ByteRange spanOf(Piece piece, Function<Chunk, ByteRange> part) {
        return piece.groups().stream()
                .flatMap(group -> group.chunks().stream())
                .map(part)
                .reduce(ByteRange.NONE, ByteRange::with);
    }

    /** Adds the reads for a span, and returns the file that will find it in memory. */
    private SourceFile plan(SourceFile source, ByteRange span, MemoryArena arena, List<Runnable> reads) {
        SourceFile file = source;
        if (span.length() <= limit + limit / 4) {
            for (long at = span.start(); at < span.end(); at += MemoryArena.SLAB) {
                long start = at;
                ByteSlice bytes = arena.allocate((int) Math.min(MemoryArena.SLAB, span.end() - at));
                reads.add(() -> storage.read(source.location(), start, bytes.array(), bytes.offset(), bytes.length()));
                file = file.with(start, bytes);
            }
        }
        return file;
    }

    private static void addParts(
            RewriteTask task, int index, SourceFile file, List<Group> groups, List<InputRowGroup> into) {
        try {
            FileCalendar calendar = task.matcher().calendarOf(file.footer());
            for (Group group : groups) {
                task.calendar().reading(calendar);
                List<LeafMapping> mappings = task.matcher().match(file.footer().schema(), calendar);
                into.add(InputRowGroup.of(task.inputs().get(index), file, group, mappings));
            }
        } catch (RuntimeException e) {
            throw ReadFailures.in(file.location(), "its schema", e);
        }
    }
}
