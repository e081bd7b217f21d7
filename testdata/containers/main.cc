// Each line with an arrow declares a variable, and says what gdb prints of it in `main` after `stop`.
// clang-format off
#include <array>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <set>
#include <span>
#include <stack>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

struct Empty {};
struct Person {
  std::string name;
  std::vector<int> marks;
};

void stop() {}

int main() {
  std::string none;  // none -> ""
  std::string small = "hi";  // small -> "hi"
  std::string large(30, 'x');  // large -> 'x' <repeats 30 times>
  std::string nul("a\0b", 3);  // nul -> "a\000b"
  std::wstring wide = L"wide";  // wide -> L"wide"
  const std::string& reference = small;  // reference -> "hi"
  std::string_view view = std::string_view("abcdef").substr(1, 3);  // view -> "bcd"
  std::vector<int> numbers{1, 2, 3};  // numbers -> std::vector of length 3, capacity 3 = {1, 2, 3}
  std::vector<std::string> words{"a", "b"};  // words -> std::vector of length 2, capacity 2 = {"a", "b"}
  std::vector<int> nothing;  // nothing -> std::vector of length 0, capacity 0
  std::vector<bool> bits{true, false, true};  // bits -> std::vector<bool> of length 3, capacity 64 = {true, false, true}
  std::array<int, 2> two{4, 5};  // two -> std::array of length 2 = {4, 5}
  std::array<int, 0> zero{};  // zero -> std::array of length 0
  std::span<int> some(numbers.data() + 1, 2);  // some -> std::span of length 2 = {2, 3}
  std::span<int, 2> fixed(two);  // fixed -> std::span of length 2 = {4, 5}
  std::deque<int> ends{2, 3};  // ends -> std::deque with 3 elements = {1, 2, 3}
  ends.push_front(1);
  std::list<int> list{1, 2};  // list -> std::list with 2 elements = {1, 2}
  std::forward_list<int> forward{1, 2};  // forward -> std::forward_list = {1, 2}
  std::map<std::string, int> map{{"b", 2}, {"a", 1}};  // map -> std::map with 2 elements = {["a"] = 1, ["b"] = 2}
  std::multimap<int, int> multimap{{1, 2}, {1, 3}};  // multimap -> std::multimap with 2 elements = {[1] = 2, [1] = 3}
  std::set<int> set{5, 3, 1, 4, 2, 6};  // set -> std::set with 6 elements = {1, 2, 3, 4, 5, 6}
  std::multiset<short> multiset{1, 1};  // multiset -> std::multiset with 2 elements = {1, 1}
  std::unordered_map<int, std::string> hashed{{1, "a"}};  // hashed -> std::unordered_map with 1 element = {[1] = "a"}
  std::unordered_multimap<int, int> twice{{1, 2}, {1, 2}};  // twice -> std::unordered_multimap with 2 elements = {[1] = 2, [1] = 2}
  std::unordered_set<int> keys{7};  // keys -> std::unordered_set with 1 element = {7}
  std::unordered_multiset<int> bag{7, 7};  // bag -> std::unordered_multiset with 2 elements = {7, 7}
  std::stack<int> stack(ends);  // stack -> std::stack wrapping std::deque with 3 elements = {1, 2, 3}
  std::queue<int> queue(ends);  // queue -> std::queue wrapping std::deque with 3 elements = {1, 2, 3}
  std::priority_queue<int> heap;  // heap -> std::priority_queue wrapping std::vector of length 1, capacity 1 = {9}
  heap.push(9);
  std::pair<int, std::string> pair{1, "a"};  // pair -> {first = 1, second = "a"}
  std::tuple<int, Empty, std::string> tuple{1, {}, "a"};  // tuple -> std::tuple containing = {[0] = 1, [1] = {<No data fields>}, [2] = "a"}
  std::tuple<> unit;  // unit -> empty std::tuple
  std::unique_ptr<int> unique;  // unique -> std::unique_ptr = {get() = 0x0}
  auto shared = std::make_shared<int>(1);  // shared -> std::shared_ptr (use count 1, weak count 1) = {get() = 0x
  std::weak_ptr<int> weak = shared;  // weak -> std::weak_ptr (use count 1, weak count 1) = {get() = 0x
  std::weak_ptr<int> gone = std::make_shared<int>(1);  // gone -> std::weak_ptr (expired, weak count 1)
  std::shared_ptr<int> null;  // null -> std::shared_ptr (empty) = {get() = 0x0}
  std::optional<int> present = 3;  // present -> std::optional = {value = 3}
  std::optional<int> absent;  // absent -> std::optional [no value]
  std::variant<int, std::string> variant = "v";  // variant -> std::variant [index 1] = {value = "v"}
  Person person{"Ada", {1}};  // person -> {name = "Ada", marks = std::vector of length 1, capacity 1 = {1}}
  stop();
  return 0;
}
