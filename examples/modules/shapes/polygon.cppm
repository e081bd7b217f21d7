export module shapes:polygon;

import glm;
import std;

export namespace shapes {

class Polygon {
 public:
  void add(double x, double y) { corners_.emplace_back(x, y); }
  std::size_t size() const { return corners_.size(); }

  double area() const;
  double perimeter() const;

 private:
  glm::dvec2 corner(std::size_t index) const { return corners_[index % corners_.size()]; }

  std::vector<glm::dvec2> corners_;
};

}  // namespace shapes
