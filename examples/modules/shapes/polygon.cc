module shapes;

import glm;
import std;

namespace shapes {

double Polygon::area() const {
  double twice = 0;
  for (std::size_t i = 0; i < size(); ++i) twice += glm::determinant(glm::dmat2(corner(i), corner(i + 1)));
  return std::abs(twice) / 2;
}

double Polygon::perimeter() const {
  double length = 0;
  for (std::size_t i = 0; i < size(); ++i) length += glm::distance(corner(i), corner(i + 1));
  return length;
}

}  // namespace shapes
