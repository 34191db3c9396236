<!-- The tests have both the lab's logback.xml and the operator's on their path. This one comes before either. -->
<configuration>
  <appender name="text" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%date{HH:mm:ss.SSS} %level %logger{0} - %message%n</pattern>
    </encoder>
  </appender>
  <root level="info">
    <appender-ref ref="text"/>
  </root>
  <logger name="io.fabric8.kubernetes.client" level="error"/>
  <logger name="com.azure" level="off"/>
  <logger name="com.microsoft.aad" level="off"/>
</configuration>
