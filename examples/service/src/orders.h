#pragma once

#include <string>
#include <vector>

#include "order.pb.h"

namespace shop {

std::vector<Order> read_orders(const std::string& yaml);

// As JSON, with the number of items and their price.
std::string summary_of(const std::vector<Order>& orders);

// A zip archive with a file for each order.
void save_orders(const std::vector<Order>& orders, const std::string& archive);
std::vector<Order> load_orders(const std::string& archive);

}  // namespace shop
