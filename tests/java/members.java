import java.io.*; import java.math.*; import java.text.*; import java.util.*;
int zero = 0, seven = 7;
String nothing;
static abstract class Shape {
  static int made = 10;
  Shape() { made++; }
  abstract double area();
  public String toString() { return "shape"; }
}
static class Square extends Shape implements Comparable {
  private int side = 1;
  Square() { }
  Square(int side) { this(); this.side *= side; }
  double area() { return side * side; }
  public String toString() { return "square " + super.toString(); }
  public int compareTo(Object other) { return 0; }
}
class Inner { int twice() { return 2 * seven; } }
static class Oops extends Exception {
  int code;
  Oops(int code) { super("oops"); this.code = code; }
}
static long sum(long... all) { long sum = 0; for (long each : all) sum += each; return sum; }
String which(long value) { return "long"; }
String which(double value) { return "double"; }
String which(Object value) { return "object"; }
int endless(int depth) { return endless(depth + 1) + 1; }
