<configuration>
  <!-- Tests that use these servers inherit this: at Logback's default of DEBUG they run many times slower. -->
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{30} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="io.dredge" level="INFO"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
