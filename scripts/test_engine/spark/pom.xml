<?xml version="1.0" encoding="UTF-8"?>
<!-- Iceberg's runtime for Spark, for scripts/test-engine. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>lookback</groupId>
  <artifactId>iceberg-test-spark</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <!-- Maven would leave its own files in the checkout. -->
  <build>
    <directory>${outputDirectory}/../maven</directory>
  </build>
  <dependencies>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-spark-runtime-4.0_2.13</artifactId>
      <version>1.10.1</version>
    </dependency>
  </dependencies>
</project>
