// A clang-tidy plug-in that keeps the other checks out of system headers. clang-tidy 19 would search all that Eigen's
// templates expand to, which takes most of its time, and then hide what it found.

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

#include <vector>

namespace {

using clang::ast_matchers::MatchFinder;

struct own_code : clang::tidy::ClangTidyCheck {
    using ClangTidyCheck::ClangTidyCheck;

    // The unit is matched before its declarations are visited.
    void registerMatchers(MatchFinder* finder) override {
        finder->addMatcher(clang::ast_matchers::translationUnitDecl(), this);
    }

    void check(const MatchFinder::MatchResult& match) override {
        std::vector<clang::Decl*> own;
        for (clang::Decl* const declaration : match.Context->getTranslationUnitDecl()->decls()) {
            const clang::SourceLocation place = declaration->getLocation();
            if (place.isValid() && !match.SourceManager->isInSystemHeader(place)) own.push_back(declaration);
        }
        match.Context->setTraversalScope(own);
    }
};

struct plugin : clang::tidy::ClangTidyModule {
    void addCheckFactories(clang::tidy::ClangTidyCheckFactories& checks) override {
        checks.registerCheck<own_code>("starling-own-code");
    }
};

const clang::tidy::ClangTidyModuleRegistry::Add<plugin> entry("starling", "Checks only the project's own code");

} // namespace
