"""Java without a JVM: a translator to JavaScript, and the part of Java's library that scripts call."""
