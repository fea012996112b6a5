# The script of the command's HTML page.
TYPESCRIPT_VERSION := 5.9.3
TSC := .build/typescript/node_modules/.bin/tsc

.PHONY: lint-page

lint-page: $(TSC) ## Check the page's script and its type annotations; it needs npm
	$(TSC) --noEmit --allowJs --checkJs --strict --noUnusedLocals --noUnusedParameters --noImplicitReturns \
		--allowUnreachableCode false --target es2022 --lib es2022,dom,dom.iterable internal/render/html/page.js

$(TSC): make/page.mk
	npm install --prefix .build/typescript --no-save --ignore-scripts --no-audit --no-fund --loglevel error typescript@$(TYPESCRIPT_VERSION)
	@touch $@
