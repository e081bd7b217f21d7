#include "audit/model.h"

#include "base/path.h"

namespace audit {

std::string Origin::label() const { return package.empty() ? name : package + " @" + name; }

std::string Audit::label(const Object& object) const {
  if (object.source) return steps.at(*object.maker).label;
  const std::string file(base::basename(object.path));
  return object.member.empty() ? file : file + "(" + object.member + ")";
}

}  // namespace audit
