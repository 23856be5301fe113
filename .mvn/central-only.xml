<?xml version="1.0" encoding="UTF-8"?>
<!--
  Some dependencies name repositories of their own, which Maven would try for anything it misses.
  These are global settings, so a mirror in the user's own settings still wins.
-->
<settings xmlns="http://maven.apache.org/SETTINGS/1.2.0">
  <mirrors>
    <mirror>
      <id>central-only</id>
      <mirrorOf>*,!central</mirrorOf>
      <url>file:///blocked</url>
      <blocked>true</blocked>
    </mirror>
  </mirrors>
</settings>
