<!-- The simulation logs each failure that it injects, thousands of times over. -->
<configuration>
  <appender name="text" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%level %logger{0} - %message%n</pattern>
    </encoder>
  </appender>
  <root level="error">
    <appender-ref ref="text"/>
  </root>
</configuration>
