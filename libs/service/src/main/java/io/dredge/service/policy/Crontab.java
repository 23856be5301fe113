package io.dredge.service.policy;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.dredge.core.error.DredgeException;
import io.dredge.core.error.ErrorCode;
import io.dredge.core.policy.CronParser;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.stereotype.Component;

/** Cron expressions with five fields, with a sixth in front for seconds, or by a name such as {@code @daily}. */
@Component
public class Crontab implements CronParser {
    private final LoadingCache<String, List<CronExpression>> parsed =
            Caffeine.newBuilder().maximumSize(10_000).build(Crontab::parse);

    @Override
    public Optional<ZonedDateTime> next(String expression, ZonedDateTime after) {
        return parsed.get(expression).stream()
                .flatMap(cron -> Stream.ofNullable(cron.next(after)))
                .min(Comparator.naturalOrder());
    }

    private static List<CronExpression> parse(String expression) {
        List<String> fields = new ArrayList<>(List.of(expression.strip().split("\\s+")));
        if (fields.size() == 5) {
            fields.add(0, "0");
        }
        try {
            if (fields.size() == 6 && restricts(fields.get(3)) && restricts(fields.get(5))) {
                // A crontab fires on either day, where Spring would wait for both.
                return List.of(without(fields, 3), without(fields, 5));
            }
            return List.of(CronExpression.parse(String.join(" ", fields)));
        } catch (IllegalArgumentException e) {
            throw new DredgeException(
                    ErrorCode.INVALID_POLICY,
                    "'" + expression
                            + "' is not a cron expression: write minute, hour, day, month and weekday, as in 30 2 * * Mon-Fri",
                    e);
        }
    }

    private static boolean restricts(String days) {
        return !days.startsWith("*") && !days.equals("?");
    }

    private static CronExpression without(List<String> fields, int position) {
        List<String> others = new ArrayList<>(fields);
        others.set(position, "*");
        return CronExpression.parse(String.join(" ", others));
    }
}
