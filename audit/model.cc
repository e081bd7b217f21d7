#include "audit/model.h"

#include "actions/kinds.h"
#include "base/path.h"

namespace audit {

std::string Origin::label() const { return package.empty() ? name : package + " @" + name; }

uint64_t Audit::bytes_of(const Object& object, Section::Kind of_kind) const {
  uint64_t bytes = 0;
  for (const Share& share : object.shares) bytes += sections[share.section].kind == of_kind ? share.bytes : 0;
  return bytes;
}

Index Audit::link_step() const {
  const bool is_image = steps.size() > 1 && !objects.empty() &&
                        actions::product_of(steps[0].kind) == actions::Product::Generated;
  return is_image ? 1 : 0;
}

std::string Audit::label(const Object& object) const {
  if (object.source) return steps.at(*object.maker).label;
  const std::string file(base::basename(object.path));
  return object.member.empty() ? file : file + "(" + object.member + ")";
}

}  // namespace audit
