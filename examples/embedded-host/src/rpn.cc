#include "rpn.h"

#include <cstdlib>
#include <new>
#include <vector>

namespace {

struct Mistake {
  const char* message;
};

double pop(std::vector<double>& stack) {
  if (stack.empty()) throw Mistake{"a number is missing"};
  const double top = stack.back();
  stack.pop_back();
  return top;
}

double apply(char sign, std::vector<double>& stack) {
  const double right = pop(stack);
  const double left = pop(stack);
  switch (sign) {
    case '+':
      return left + right;
    case '-':
      return left - right;
    case '*':
      return left * right;
    case '/':
      return left / right;
    default:
      throw Mistake{"the only signs are + - * /"};
  }
}

double evaluate(const char* text) {
  std::vector<double> stack;
  while (*text != '\0') {
    char* end = nullptr;
    const double number = std::strtod(text, &end);
    if (end != text) {
      stack.push_back(number);
      text = end;
    } else if (const char sign = *text++; sign != ' ') {
      stack.push_back(apply(sign, stack));
    }
  }
  if (stack.size() > 1) throw Mistake{"a sign is missing"};
  return pop(stack);
}

}  // namespace

// No exception may reach a caller in C.
const char* rpn_evaluate(const char* expression, double* result) {
  try {
    *result = evaluate(expression);
    return nullptr;
  } catch (const Mistake& mistake) {
    return mistake.message;
  } catch (const std::bad_alloc&) {
    return "there is not enough memory";
  }
}
