// A plugin for clang-tidy that keeps its checks out of system headers. Nothing found there is ever reported,
// yet walking them is most of a run's time.
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

namespace {

namespace matchers = clang::ast_matchers;
namespace tidy = clang::tidy;

struct OwnCode : tidy::ClangTidyCheck {
  using ClangTidyCheck::ClangTidyCheck;

  void registerMatchers(matchers::MatchFinder* finder) override {
    finder->addMatcher(matchers::translationUnitDecl(), this);
  }

  // The unit is matched before the walk into it begins.
  void check(const matchers::MatchFinder::MatchResult& result) override {
    std::vector<clang::Decl*> own;
    for (clang::Decl* declaration : result.Context->getTranslationUnitDecl()->decls()) {
      const clang::SourceLocation place = result.SourceManager->getExpansionLoc(declaration->getLocation());
      if (place.isValid() && !result.SourceManager->isInSystemHeader(place)) own.push_back(declaration);
    }
    result.Context->setTraversalScope(own);
  }
};

struct Module : tidy::ClangTidyModule {
  void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
    factories.registerCheck<OwnCode>("tenon-own-code");
  }
};

const tidy::ClangTidyModuleRegistry::Add<Module> registered("tenon", "Keeps checks out of system headers.");

}  // namespace
