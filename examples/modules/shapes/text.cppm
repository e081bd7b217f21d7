export module shapes:text;

import :polygon;
import std;

export namespace shapes {

std::string describe(const Polygon& polygon) {
  return std::format("{} corners, area {:.1f}, perimeter {:.1f}", polygon.size(), polygon.area(),
                     polygon.perimeter());
}

}  // namespace shapes
