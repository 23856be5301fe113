<configuration>
  <!-- The terminal gets one line for each warning. The file gets everything, with stack traces. -->
  <property name="CONSOLE_LOG_PATTERN" value="${CONSOLE_LOG_PATTERN:-%d{HH:mm:ss} %level %msg%n%nopex}"/>
  <property name="CONSOLE_LOG_THRESHOLD" value="${CONSOLE_LOG_THRESHOLD:-WARN}"/>
  <include resource="org/springframework/boot/logging/logback/defaults.xml"/>
  <include resource="org/springframework/boot/logging/logback/file-appender.xml"/>

  <appender name="TERMINAL" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <filter class="ch.qos.logback.classic.filter.ThresholdFilter">
      <level>${CONSOLE_LOG_THRESHOLD}</level>
    </filter>
    <encoder>
      <pattern>${CONSOLE_LOG_PATTERN}</pattern>
    </encoder>
  </appender>

  <logger name="io.dredge">
    <appender-ref ref="TERMINAL"/>
  </logger>
  <root level="WARN">
    <appender-ref ref="FILE"/>
  </root>
</configuration>
