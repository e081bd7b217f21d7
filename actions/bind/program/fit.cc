#include "actions/bind/program/fit.h"

#include <algorithm>
#include <map>
#include <set>

#include "actions/bind/program/layout.h"
#include "actions/bind/program/literals.h"

namespace actions {
namespace {

// Where a type stands.
enum class Use : uint8_t {
  Name,  // as what an alias stands for, or a pointer points to
  Field,
  Variable,
  Parameter,
  Result,
};

// Four doubles, on Arm.
constexpr uint64_t largest_in_registers = 32;

bool fits_signed(const Declaration& constant, uint64_t size) {
  const auto* value = std::get_if<uint64_t>(&constant.value);
  return value == nullptr || *value >> (size * 8 - 1) == 0;
}

// An obstacle is the reason why something cannot be held, and is empty if it can.
class Fitter {
 public:
  Fitter(const Declarations& all, const Abilities& can)
      : all_(all), can_(can), obstacles_(all.size()), wanted_(all.size()) {}

  Fitted run() {
    find_obstacles();
    if (!can_.retyped_symbols) find_retyped_symbols();
    for (DeclarationId id = 0; id < all_.size(); ++id) {
      if (!all_[id].on_demand && obstacles_[id].empty()) want(id);
    }
    Fitted fitted{all_};
    for (DeclarationId id = 0; id < all_.size(); ++id) {
      if (is_kept(id)) {
        lower(id, fitted.declarations[id]);
        fitted.kept.push_back(id);
      } else if (!all_[id].on_demand && !obstacles_[id].empty()) {
        fitted.left_out.push_back({id, obstacles_[id]});
      }
    }
    return fitted;
  }

 private:
  // A callback may take a record that is defined after it, so one pass is not enough.
  void find_obstacles() {
    for (bool changed = true; changed;) {
      changed = false;
      for (DeclarationId id = 0; id < all_.size(); ++id) {
        if (!obstacles_[id].empty()) continue;
        obstacles_[id] = obstacle_of(all_[id]);
        changed = changed || !obstacles_[id].empty();
      }
    }
  }

  void find_retyped_symbols() {
    std::map<std::string_view, const Declaration*> users;
    for (DeclarationId id = 0; id < all_.size(); ++id) {
      if (all_[id].symbol.empty() || !obstacles_[id].empty()) continue;
      const Declaration& first = *users.emplace(all_[id].symbol, &all_[id]).first->second;
      if (first.type != all_[id].type) obstacles_[id] = first.name + " has the same symbol and another type";
    }
  }

  std::string obstacle_of(const Declaration& declaration) const {
    if (!declaration.obstacle.empty()) return declaration.obstacle;
    const Type& type = declaration.type;
    switch (declaration.kind) {
      case DeclarationKind::Record:
        return record_obstacle(declaration.record);
      case DeclarationKind::Alias:
        return obstacle_in(type, Use::Name);
      case DeclarationKind::Variable:
        return can_.variables ? obstacle_in(type, Use::Variable) : "a variable does not cross";
      case DeclarationKind::Function:
        if (type.kind == TypeKind::Foreign) return type.obstacle;
        if (type.is_variadic && !can_.variadic_functions) return "a variadic function does not cross";
        return signature_obstacle(type);
      case DeclarationKind::Constant:
        return constant_obstacle(declaration);
    }
    return {};
  }

  std::string constant_obstacle(const Declaration& constant) const {
    if (std::string obstacle = obstacle_in(constant.type, Use::Variable); !obstacle.empty()) return obstacle;
    const auto* text = std::get_if<std::string>(&constant.value);
    if (text != nullptr && !can_.byte_strings && !is_plain_text(*text)) {
      return "a string that is not printable UTF-8 does not cross";
    }
    if (!can_.unsigned_values && !fits_signed(constant, resolved(all_, constant.type).size)) {
      return "its value needs an unsigned type";
    }
    return {};
  }

  std::string record_obstacle(const Record& record) const {
    if (record.is_opaque) return {};
    if (record.is_union && !can_.unions) return "a union does not cross";
    for (const Field& field : record.fields) {
      if (field.is_anonymous && !can_.unions) return "an anonymous member does not cross";
      if (std::string obstacle = obstacle_in(field.type, Use::Field); !obstacle.empty()) return obstacle;
    }
    const bool has_rule = is_natural(record) || (can_.layouts == Layouts::Packed && packing_of(record)) ||
                          (can_.layouts == Layouts::Any && field_alignments(record));
    return has_rule ? "" : "its packing or alignment does not cross";
  }

  std::string signature_obstacle(const Type& signature) const {
    std::string obstacle = obstacle_in(signature.inner(), Use::Result);
    for (size_t i = 0; obstacle.empty() && i < signature.parameter_count(); ++i) {
      obstacle = obstacle_in(signature.parameter(i), Use::Parameter);
    }
    return obstacle;
  }

  std::string callback_obstacle(const Type& callback) const {
    if (callback.is_variadic && !can_.variadic_callbacks) return "a variadic callback does not cross";
    return signature_obstacle(callback);
  }

  std::string obstacle_in(const Type& type, Use use) const {
    switch (type.kind) {
      case TypeKind::Foreign:
        return type.obstacle;
      case TypeKind::Void:
        return use == Use::Variable ? "a variable without a type does not cross" : "";
      case TypeKind::VaList:
        return use == Use::Parameter && can_.va_list_parameters ? "" : "a va_list does not cross";
      case TypeKind::Float:
        return type.size <= sizeof(double) || can_.long_double ? "" : "a long double does not cross";
      case TypeKind::Array:
        if (type.length == 0 && use != Use::Variable && !can_.flexible_arrays) {
          return "a flexible array does not cross";
        }
        return obstacle_in(type.inner(), Use::Field);
      case TypeKind::Callback:
        return can_.callbacks == Callbacks::TypedOrLeftOut ? callback_obstacle(type) : "";
      case TypeKind::Named:
        return named_obstacle(type.named, use);
      default:
        return {};
    }
  }

  std::string named_obstacle(DeclarationId id, Use use) const {
    const Declaration& target = all_[id];
    if (!obstacles_[id].empty()) {
      // One that is not listed itself cannot be referred to for the reason.
      return target.on_demand ? obstacles_[id] : "it needs " + label_of(target) + ", which is left out";
    }
    if (target.kind == DeclarationKind::Alias) return obstacle_in(target.type, use);
    if (use == Use::Name) return {};
    if (target.record.is_opaque)
      return "it needs the fields of " + label_of(target) + ", which the header hides";
    if (use != Use::Parameter && use != Use::Result) return {};
    if (can_.record_values == RecordValues::None) return "a struct passed by value does not cross";
    const bool is_small = target.record.size <= largest_in_registers;
    return travels({.kind = TypeKind::Named, .named = id}, is_small)
               ? ""
               : label_of(target) + " does not cross by value";
  }

  // Whether the language is sure to pass it, as a part of a record, where C expects it.
  bool travels(const Type& written, bool is_small) const {
    const bool any = can_.record_values == RecordValues::All;
    const Type& type = resolved(all_, written);
    if (type.kind == TypeKind::Float) return type.size <= sizeof(double);
    if (type.kind == TypeKind::Array) {
      const bool is_nested = resolved(all_, type.inner()).kind == TypeKind::Array;
      return type.length != 0 && (any || !is_nested || !is_small) && travels(type.inner(), is_small);
    }
    if (type.kind != TypeKind::Named) return true;
    const Record& record = all_[type.named].record;
    return is_natural(record) && (any || !record.is_union) &&
           std::ranges::all_of(record.fields,
                               [&](const Field& field) { return travels(field.type, is_small); });
  }

  // Whether `goal` must be complete before `type` can be written.
  bool needs(const Type& type, DeclarationId goal, std::set<DeclarationId>& seen) const {
    if (type.kind == TypeKind::Pointer && resolved(all_, type.inner()).kind == TypeKind::Named) return false;
    if (type.kind != TypeKind::Named) {
      return std::ranges::any_of(type.parts, [&](const Type& part) { return needs(part, goal, seen); });
    }
    bool found = type.named == goal;
    if (!found && seen.insert(type.named).second) {
      for_each_type(all_[type.named], [&](const Type& part) { found = found || needs(part, goal, seen); });
    }
    return found;
  }

  bool keeps_signature(const Type& callback, DeclarationId owner) const {
    if (can_.callbacks == Callbacks::Untyped || !callback_obstacle(callback).empty()) return false;
    // A record that holds a callback that takes it by value has no order to be declared in.
    std::set<DeclarationId> seen;
    return can_.callbacks == Callbacks::TypedOrLeftOut || !needs(callback, owner, seen);
  }

  void want(DeclarationId id) {
    if (wanted_[id]) return;
    wanted_[id] = true;
    if (all_[id].kind == DeclarationKind::Function) {
      for (const Type& part : all_[id].type.parts) want_values_in(part, id);
    } else {
      for_each_type(all_[id], [&](const Type& type) { want_values_in(type, id); });
    }
  }

  void want_values_in(const Type& type, DeclarationId owner) {
    if (type.kind == TypeKind::Named) want(type.named);
    if (type.kind == TypeKind::Pointer && type.inner().kind != TypeKind::Callback) return;
    if (type.kind == TypeKind::Callback && !keeps_signature(type, owner)) return;
    for (const Type& part : type.parts) want_values_in(part, owner);
  }

  bool is_kept(DeclarationId id) const {
    const Declaration& declaration = all_[id];
    if (!wanted_[id]) return false;
    if (declaration.kind == DeclarationKind::Record)
      return !declaration.record.is_opaque || can_.opaque_records;
    if (declaration.kind != DeclarationKind::Alias) return true;
    const Type& target = resolved(all_, declaration.type);
    return can_.aliases && (target.kind != TypeKind::Named || is_kept(target.named));
  }

  void lower(DeclarationId id, Declaration& declaration) const {
    if (declaration.kind == DeclarationKind::Function) {
      for (Type& part : declaration.type.parts) part = lowered(part, id);
    } else {
      for_each_type(declaration, [&](Type& type) { type = lowered(type, id); });
    }
  }

  Type lowered(const Type& type, DeclarationId owner) const {
    if (type.kind == TypeKind::Pointer) {
      Type target = lowered_target(type.inner(), owner);
      target.is_const = type.inner().is_const;
      Type pointer = pointer_to(std::move(target));
      pointer.is_const = type.is_const;
      return pointer;
    }
    if (type.kind == TypeKind::Callback && !keeps_signature(type, owner)) return pointer_to({});
    if (type.kind == TypeKind::Named && !is_kept(type.named)) return lowered(all_[type.named].type, owner);
    Type result = type;
    for (Type& part : result.parts) part = lowered(part, owner);
    return result;
  }

  Type lowered_target(const Type& written, DeclarationId owner) const {
    const Type& target = resolved(all_, written);
    if (!obstacle_in(written, Use::Name).empty() || !has_its_records(target)) return {};
    // An alias of a record comes after the record, so another type may have to do without it.
    const bool in_type =
        all_[owner].kind == DeclarationKind::Record || all_[owner].kind == DeclarationKind::Alias;
    return lowered(in_type && target.kind == TypeKind::Named ? target : written, owner);
  }

  bool has_its_records(const Type& type) const {
    if (type.kind == TypeKind::Array) return has_its_records(resolved(all_, type.inner()));
    return type.kind != TypeKind::Named || is_kept(type.named);
  }

  const Declarations& all_;
  const Abilities& can_;
  std::vector<std::string> obstacles_;
  std::vector<bool> wanted_;
};

}  // namespace

Fitted fit(const Declarations& declarations, const Abilities& abilities) {
  return Fitter(declarations, abilities).run();
}

std::string label_of(const Declaration& declaration) {
  if (declaration.kind != DeclarationKind::Record) return declaration.name;
  return (declaration.record.is_union ? "union " : "struct ") + declaration.name;
}

}  // namespace actions
