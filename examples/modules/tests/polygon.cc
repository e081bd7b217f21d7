import shapes;

int main() {
  shapes::Polygon square;
  square.add(1, 1);
  square.add(3, 1);
  square.add(3, 3);
  square.add(1, 3);
  return square.area() == 4 && square.perimeter() == 8 ? 0 : 1;
}
