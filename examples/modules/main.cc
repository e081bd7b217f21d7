import shapes;
import std;

int main() {
  shapes::Polygon triangle;
  triangle.add(0, 0);
  triangle.add(4, 0);
  triangle.add(0, 3);
  std::println("{}", shapes::describe(triangle));
}
