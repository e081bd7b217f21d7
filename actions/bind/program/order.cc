#include "actions/bind/program/order.h"

namespace actions {
namespace {

class Order {
 public:
  explicit Order(const Declarations& all) : all_(all), placed_(all.size()) {}

  // What it points to goes first where that is possible, for languages that cannot point ahead.
  void place_with_targets(DeclarationId id) {
    for_each_type(all_[id], [&](const Type& type) { place_mentioned(type, true); });
    place(id);
  }

  const std::vector<DeclarationId>& ids() const { return ids_; }

 private:
  void place(DeclarationId id) {
    if (placed_[id]) return;
    placed_[id] = true;
    for_each_type(all_[id], [&](const Type& type) { place_mentioned(type, false); });
    ids_.push_back(id);
  }

  void place_mentioned(const Type& type, bool with_targets) {
    const bool points_to_record = type.kind == TypeKind::Pointer && type.inner().kind == TypeKind::Named &&
                                  all_[type.inner().named].kind == DeclarationKind::Record;
    if (points_to_record && !with_targets) return;
    if (type.kind == TypeKind::Named) place(type.named);
    for (const Type& part : type.parts) place_mentioned(part, with_targets);
  }

  const Declarations& all_;
  std::vector<bool> placed_;
  std::vector<DeclarationId> ids_;
};

}  // namespace

std::vector<DeclarationId> ordered_types(const Fitted& fitted) {
  Order order(fitted.declarations);
  for (const DeclarationId id : fitted.kept) {
    const DeclarationKind kind = fitted.declarations[id].kind;
    if (kind == DeclarationKind::Alias || kind == DeclarationKind::Record) order.place_with_targets(id);
  }
  return order.ids();
}

}  // namespace actions
