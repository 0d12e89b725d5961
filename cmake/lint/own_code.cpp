// A clang-tidy plug-in, for the two things on which clang-tidy 19 would spend most of its time.

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

#include <vector>

namespace {

using clang::ast_matchers::MatchFinder;

/// Keeps the other checks out of system headers, where they would search all that Eigen's templates expand to, and then
/// hide what they found.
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

/// Names are in lower case, template parameters in CamelCase, and private members end in _. It looks at each
/// declaration once, where readability-identifier-naming runs a regular expression on every use in every instantiation.
struct naming : clang::tidy::ClangTidyCheck {
    using ClangTidyCheck::ClangTidyCheck;

    void registerMatchers(MatchFinder* finder) override {
        finder->addMatcher(clang::ast_matchers::namedDecl().bind("named"), this);
    }

    void check(const MatchFinder::MatchResult& match) override {
        const auto* const named = match.Nodes.getNodeAs<clang::NamedDecl>("named");
        if (named->getIdentifier() == nullptr || named->isImplicit() || named->getLocation().isMacroID()) return;
        if (named->getLocation().isInvalid()) return;
        const llvm::StringRef name = named->getName();
        const auto* const method = llvm::dyn_cast<clang::CXXMethodDecl>(named);
        if (named->isTemplateParameter()) {
            if (name.contains('_') || llvm::isLower(name.front()))
                diag(named->getLocation(), "%0 is not in CamelCase") << named;
        } else if (llvm::isa<clang::FieldDecl>(named) && named->getAccess() == clang::AS_private &&
                   !name.ends_with("_")) {
            diag(named->getLocation(), "the private member %0 does not end in _") << named;
        } else if (llvm::isa<clang::RecordDecl, clang::FunctionDecl, clang::VarDecl, clang::FieldDecl>(named) &&
                   llvm::any_of(name, llvm::isUpper) && (method == nullptr || method->size_overridden_methods() == 0)) {
            diag(named->getLocation(), "%0 is not in lower case") << named;
        }
    }
};

struct plugin : clang::tidy::ClangTidyModule {
    void addCheckFactories(clang::tidy::ClangTidyCheckFactories& checks) override {
        checks.registerCheck<own_code>("starling-own-code");
        checks.registerCheck<naming>("starling-naming");
    }
};

const clang::tidy::ClangTidyModuleRegistry::Add<plugin> entry("starling", "The project's own checks");

} // namespace
