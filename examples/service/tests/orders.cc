#define CATCH_CONFIG_MAIN
#include "orders.h"

#include <catch2/catch.hpp>

TEST_CASE("The summary adds up the orders") {
  const auto orders =
      shop::read_orders("[{item: tea, count: 2, cents: 450}, {item: cup, count: 1, cents: 5}]");
  REQUIRE(shop::summary_of(orders) == R"({"items":3,"price":"9.05"})");
}

TEST_CASE("Saved orders come back") {
  shop::save_orders(shop::read_orders("[{item: tea, count: 2, cents: 450}]"), "orders.zip");
  REQUIRE(shop::load_orders("orders.zip").at(0).item() == "tea");
}
