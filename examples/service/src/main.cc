#include <spdlog/spdlog.h>

#include <fstream>
#include <iterator>

#include "orders.h"

int main(int argc, char** argv) try {
  std::ifstream input(argc == 3 ? argv[1] : "");
  if (!input) throw std::runtime_error("usage: service ORDERS.yaml ARCHIVE.zip");
  shop::save_orders(shop::read_orders({std::istreambuf_iterator<char>(input), {}}), argv[2]);
  spdlog::info("saved {}", shop::summary_of(shop::load_orders(argv[2])));
} catch (const std::exception& error) {
  spdlog::error("{}", error.what());
  return 1;
}
