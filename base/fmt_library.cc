// fmt's own code, compiled once. Debian's shared library would bring the shared libstdc++ to every start.
#include <fmt/format-inl.h>

namespace fmt::detail {

// fmt's header promises that these are somewhere.
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
template std::locale locale_ref::get<std::locale>() const;
template dragonbox::decimal_fp<float> dragonbox::to_decimal<float>(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal<double>(double) noexcept;

}  // namespace fmt::detail
