#include "orders.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>
#include <zip.h>

#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace shop {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open_archive(const std::string& path, int flags) {
  Archive archive(zip_open(path.c_str(), flags, nullptr), zip_discard);
  if (!archive) throw std::runtime_error(fmt::format("cannot open '{}'", path));
  return archive;
}

}  // namespace

std::vector<Order> read_orders(const std::string& yaml) {
  std::vector<Order> orders;
  for (const YAML::Node& entry : YAML::Load(yaml)) {
    Order& order = orders.emplace_back();
    order.set_item(entry["item"].as<std::string>());
    order.set_count(entry["count"].as<int>());
    order.set_cents(entry["cents"].as<int>());
  }
  return orders;
}

std::string summary_of(const std::vector<Order>& orders) {
  int items = 0;
  int cents = 0;
  for (const Order& order : orders) {
    items += order.count();
    cents += order.count() * order.cents();
  }
  return nlohmann::json{{"items", items}, {"price", fmt::format("{}.{:02}", cents / 100, cents % 100)}}
      .dump();
}

void save_orders(const std::vector<Order>& orders, const std::string& archive) {
  Archive zip = open_archive(archive, ZIP_CREATE | ZIP_TRUNCATE);
  // libzip reads them only when it closes the archive.
  std::vector<std::string> contents;
  for (const Order& order : orders) contents.push_back(order.SerializeAsString());
  for (size_t i = 0; i < contents.size(); ++i) {
    zip_source_t* source = zip_source_buffer(zip.get(), contents[i].data(), contents[i].size(), 0);
    if (zip_file_add(zip.get(), fmt::format("{}.pb", i).c_str(), source, 0) < 0)
      throw std::runtime_error(zip_strerror(zip.get()));
  }
  if (zip_close(zip.get()) != 0) throw std::runtime_error(zip_strerror(zip.get()));
  zip.release();
}

std::vector<Order> load_orders(const std::string& archive) {
  const Archive zip = open_archive(archive, ZIP_RDONLY);
  std::vector<Order> orders(zip_get_num_entries(zip.get(), 0));
  for (size_t i = 0; i < orders.size(); ++i) {
    zip_stat_t facts;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(zip.get(), i, 0),
                                                                  zip_fclose);
    if (!file || zip_stat_index(zip.get(), i, 0, &facts) != 0)
      throw std::runtime_error(zip_strerror(zip.get()));
    std::string bytes(facts.size, '\0');
    if (zip_fread(file.get(), bytes.data(), bytes.size()) < 0 || !orders[i].ParseFromString(bytes))
      throw std::runtime_error(fmt::format("'{}' is damaged", archive));
  }
  return orders;
}

}  // namespace shop
