package lesson_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ragrev/ragrev-lsp/internal/java/lex"
	"github.com/ragrev/ragrev-lsp/internal/lesson"
	"github.com/ragrev/ragrev-lsp/internal/lesson/mine"
	"github.com/ragrev/ragrev-lsp/internal/testenv/minetest"
)

func inBody(statements string) string {
	return "class A {\n  void f() {\n    " + statements + "\n  }\n}\n"
}

func inClass(members string) string { return "class A {\n  " + members + "\n}\n" }

// askedOnce returns the lessons of a history in which each marked file was asked about once, and some others were merged.
func askedOnce(t *testing.T, comment string, marked []string, passed ...string) *lesson.Set {
	t.Helper()
	h := &minetest.History{}
	for _, file := range marked {
		h.Ask(t, comment, file)
	}
	for i := range 10 * len(passed) {
		h.Pass(strings.ReplaceAll(passed[i%len(passed)], "#", fmt.Sprint(i)))
	}
	return learnedFrom(t, h)
}

func learnedFrom(t *testing.T, h *minetest.History) *lesson.Set {
	t.Helper()
	result, err := mine.Learn(t.Context(), h.Store(t, t.TempDir()), mine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return lesson.NewSet(result.Lessons)
}

func each(wrap func(string) string, pieces ...string) (files []string) {
	for _, piece := range pieces {
		files = append(files, wrap(piece))
	}
	return files
}

// A detail is a history, what is then said of the first case, and cases as check reads them.
type detail struct {
	comment      string
	wrap         func(string) string
	asked, cases []string
	says         string
}

func checkDetails(t *testing.T, details map[string]detail) {
	for name, d := range details {
		t.Run(name, func(t *testing.T) {
			set := askedOnce(t, d.comment, each(d.wrap, d.asked...))
			var cases []string
			for _, c := range d.cases {
				code := strings.TrimPrefix(strings.TrimPrefix(c, silent), noFix)
				cases = append(cases, strings.TrimSuffix(c, code)+d.wrap(code))
			}
			check(t, set, cases...)
			before, _ := minetest.Versions(strings.TrimPrefix(cases[0], noFix))
			for _, token := range lex.Code(before) { // half-typed code is normal input
				damaged := before[:token.Start] + before[token.Start+len(token.Text):]
				checkFixes(t, set, damaged)
			}
			matches := find(t, set, before)
			if len(matches) != 1 {
				t.Fatalf("%d findings, from\n%s", len(matches), minetest.Describe(set.Lessons))
			}
			if m := matches[0]; !strings.Contains(m.Message(), d.says) || strings.Contains(m.Title(), "$") {
				t.Errorf("says %q under the title %q, want %q", m.Message(), m.Title(), d.says)
			} else if offer := m.Offer(); m.Kind.IsDetail() && offer.Edits != nil && offer.Caution == "" {
				t.Error("the fix is automatic")
			}
		})
	}
}

func TestNamingPatterns(t *testing.T) {
	checkDetails(t, map[string]detail{
		"a suffix dropped": {
			"No suffix in the name.", inBody,
			[]string{"Order «orderObj»order» = a();", "Money «priceObj»price» = b();", "User «ownerObj»owner» = c();"},
			[]string{
				"Cart «cartObj»cart» = load(); use(«cartObj»cart», this.cartObj, x.cartObj);",
				noFix + "Cart cartObj = load(); Cart cart = null;", noFix + "Cart classObj = load();",
				silent + "Cart obj = load(); Cart objCart = cartObj();",
			},
			"Drop the suffix `obj` from the name `cartObj`.",
		},
		"a prefix added to fields, with no fix": {
			"Fields take the prefix m.", inClass,
			[]string{"int «count»mCount»;", "View «root»mRoot»;", "String «title»mTitle»;"},
			[]string{noFix + "long size;", silent + "long mSize; static final int MAX = 1; void f(int size) { }"},
			"Add the prefix `m` to the name `size`.",
		},
		"a word replaced": {
			"Do not abbreviate.", inBody,
			[]string{"Config «cfg»config» = a();", "File «cfgFile»configFile» = b();", "Path «userCfg»userConfig» = c();"},
			[]string{"String «oldCfgText»oldConfigText» = d();", silent + "String cfgs = cfg();"},
			"Write `config` instead of `cfg` in the name `oldCfgText`: `oldConfigText`.",
		},
		"case, for one type only": {
			"Ours are in lower case.", inClass,
			[]string{"static final Logger «LOG»log» = a();", "static final Logger «LOGGER»logger» = b();", "static final Logger «AUDIT_LOG»auditLog» = c();"},
			[]string{noFix + "static final Logger REP_LOG = d();", silent + "static final int MAX = 1;"},
			"Write the name `REP_LOG` in camel case: `repLog`.",
		},
		"too short": {
			"Use a descriptive name.", inBody,
			[]string{"Order «o»pending» = a();", "Money «m»price» = b();", "User «u»owner» = c();"},
			[]string{noFix + "Cart c = load();", silent + "for (int i = 0; i < 3; i++) { try { all(x -> x); } catch (Exception e) { } }"},
			"Spell out the name `c` in more than two letters.",
		},
		"after its type": {
			"Name it after the type.", inBody,
			[]string{"OrderLine «item»orderLine» = a();", "Money «amount»money» = b();", "User «person»user» = c();"},
			[]string{
				"PriceList «table»priceList» = load(); use(«table»priceList»);",
				silent + "String title = a(); PriceList oldPriceList = b();", silent + "Cart cart = a(); Cart other = b();",
			},
			"Name `table` after its type: `priceList`.",
		},
		"a method's verb": {
			"We name these find.", inClass,
			[]string{"Order «getOrder»findOrder»() { return a; }", "User «getUser»findUser»() { return b; }", "Cart «getCart»findCart»() { return c; }"},
			[]string{noFix + "Shop getShop() { return d; }", silent + "@Override Shop getShop() { return d; }"},
			"Write `find` instead of `get` in the name `getShop`: `findShop`.",
		},
	})
}

// askedForNames returns the lessons of comments that are only a variable's new name, which is its type's. The format is of a statement around the declaration.
func askedForNames(t *testing.T, format string) *lesson.Set {
	t.Helper()
	h := &minetest.History{}
	for _, class := range []string{"LostOrder", "BadPrice", "SoldOut"} {
		name := strings.ToLower(class[:1]) + class[1:]
		h.Ask(t, name, inBody(fmt.Sprintf(format, class+" «thing»"+name+"»")))
	}
	return learnedFrom(t, h)
}

func TestACommentThatIsOnlyTheNewNameCounts(t *testing.T) {
	check(t, askedForNames(t, "%s = load();"), inBody("PriceList «table»priceList» = load();"), silent+inBody("PriceList priceList = load();"))
}

func TestARenameLeavesTheFieldThatALoopGoesThrough(t *testing.T) {
	check(t, askedForNames(t, "for (%s : load()) { }"), inClass("Shop table; void f() { for (PriceList «table : table.all()) { use(table»priceList : table.all()) { use(priceList»); } }"))
}

func TestTheInsideOfAMessage(t *testing.T) {
	checkDetails(t, map[string]detail{
		"a full stop": {
			"No period.", inBody,
			[]string{`log.info("Started«.»»");`, `LOG.warn("No order {}«.»»", id);`, `auditLog.error("Lost it«.»»", e);`},
			[]string{
				`log.debug("Saved {} rows«.»»", n);`, `log.debug("Saved " + n« + "."»»);`, `logger.atInfo().log("Done«.»»");`,
				silent + `log.debug("Saving..."); dialog.info("Saved."); throw new IOException("Lost.");`,
			},
			"Drop the full stop at the end of the log message.",
		},
		"the first letter": {
			"Capitalise it.", inBody,
			[]string{`throw new IOException("«no»No» file");`, `throw new AssertionError("«bad»Bad» state " + s);`, `throw new ShopException("«sold»Sold» out");`},
			[]string{
				`throw new IllegalStateException(String.format("«lost»Lost» %s", id));`,
				silent + `throw new IllegalStateException("userId is null");`, silent + `throw new IllegalStateException(id + " is lost");`,
			},
			"Start the exception message with a capital letter.",
		},
		"a placeholder": {
			"Wrong placeholder.", inBody,
			[]string{`log.info("Read «%s»{}»", a);`, `log.warn("No «%s»{}» here", b);`, `log.error("«%s»{}» failed", c);`},
			[]string{`log.debug("From «%s»{}» to «%s»{}»", a, b);`, silent + `log.debug(String.format("From %s", a)); logger.atInfo().log("From %s", a);`},
			"Write `{}` instead of `%s` in the log message.",
		},
		"a word": {
			"Avoid contractions.", inBody,
			[]string{`log.info("«Can't»Cannot» read");`, `log.warn("We «can't»cannot» write {}", b);`, `log.error("It «can't»cannot» be");`},
			[]string{`log.debug("«Can't»Cannot» open {}", a);`, silent + `log.debug("Can open"); show("Can't open");`},
			"Write `cannot` instead of `can't` in the log message.",
		},
	})
}

func TestAnnotationArguments(t *testing.T) {
	checkDetails(t, map[string]detail{
		"added": {
			"Give it a timeout.", inClass,
			[]string{"@Test«»(timeout = 500)» void a() { }", "@Test«»(timeout = 500)» void b() { }", "@Test(expected = E.class«», timeout = 500») void c() { }"},
			[]string{
				"@Test«»(timeout = 500)» void d() { }", "@Slow @Test(expected = F.class«», timeout = 500») void d() { }",
				"@Test(«1»value = 1, timeout = 500») void d() { }", silent + "@Test(timeout = 9) void d() { } @Before void e() { }",
			},
			"Add the argument `timeout = 500` to `@Test`.",
		},
		"added, each time with another value": {
			"Say since when.", inClass,
			[]string{`@Deprecated«»(since = "1")» void a() { }`, `@Deprecated«»(since = "2")» int b;`, `@Deprecated«»(since = "3")» void c() { }`},
			[]string{noFix + "@Deprecated class D { }"},
			"Add the argument `since` to `@Deprecated`.",
		},
		"removed": {
			"That is the default.", inClass,
			[]string{"@Wired«(required = true)»» A a;", `@Wired(name = "b"«, required = true»») B b;`, "@Wired«(required = true)»» C c;"},
			[]string{`@Wired(«required = true, »»name = "d") D d;`, "@Wired«(required = true)»» D d;", silent + "@Wired(required = false) D d;"},
			"Remove the argument `required = true` from `@Wired`.",
		},
		"changed": {
			"Fetch lazily.", inClass,
			[]string{"@Many(fetch = Fetch.«EAGER»LAZY») A a;", "@Many(fetch = Fetch.«EAGER»LAZY») B b;", "@Many(fetch = Fetch.«EAGER»LAZY», max = 2) C c;"},
			[]string{"@Many(min = 1, fetch = Fetch.«EAGER»LAZY») D d;", silent + "@Many D d; @One(fetch = Fetch.EAGER) E e;"},
			"Write `fetch = Fetch.LAZY` instead of `fetch = Fetch.EAGER` in `@Many`.",
		},
	})
}

func TestInsertions(t *testing.T) {
	catching := func(body string) string { return inBody("try {\n      work();\n    } catch " + body) }
	checkDetails(t, map[string]detail{
		"after a call": {
			"Make it a daemon.", inBody,
			[]string{
				"Thread a = factory.newThread(x);«»\n    a.setDaemon(true);»\n    a.start();", "Thread b = f.newThread(y);«»\n    b.setDaemon(true);»",
				"final Thread c = g.newThread(z);«»\n    c.setDaemon(true);»\n    keep(c);",
			},
			[]string{
				"worker = threads.newThread(job); // ours«»\n    worker.setDaemon(true);»\n    worker.start();", noFix + "threads.newThread(job);",
				silent + "Thread t = threads.newThread(job); t.setName(n); t.setDaemon(false);", silent + "return threads.newThread(job);",
			},
			"Add `worker.setDaemon(true);` after the call of `newThread`.",
		},
		"before a call": {
			"Flush first.", inBody,
			[]string{"«»a.flush();\n    »a.commit();", "x();\n    «»b.flush();\n    »b.commit();", "«»c.flush();\n    »c.commit(1);"},
			[]string{"«»this.db.flush();\n    »this.db.commit();", silent + "db.flush(); db.commit();"},
			"Add `this.db.flush();` before the call of `commit`.",
		},
		"at the start of a catch": {
			"Record the failure.", catching,
			[]string{
				"(SQLException e) {«»\n      Health.record(e);»\n      retry();\n    }", "(SQLException x) {«»\n      Health.record(x);»\n    }",
				"(SQLException y) {«»\n      Health.record(y);»\n      return;\n    }",
			},
			[]string{
				"(IOException | SQLException z) {«»\n      Health.record(z);»\n      Health.stop();\n    }", "(SQLException z) {«»\n      Health.record(z);\n    »} Health.stop();",
				silent + "(SQLException z) { stop(); Health.record(z); }", silent + "(IOException z) { stop(); }",
			},
			"Add `Health.record(z);` to the `catch` of `SQLException`.",
		},
		"a constructor": {
			"Add a private constructor.", strings.Clone,
			[]string{
				"class A {«»\n  private A() {}»\n  static void a() { }\n}\n", "class B {«»\n  private B() {}»\n  static int b;\n}\n",
				"class C {«»\n  private C() {}»\n  static void c() { }\n}\n",
			},
			[]string{
				"class D {\n  static int n;«»\n\n  private D() {}»\n\n  static void d() { }\n}\n",
				silent + "class D { static void d() { } void e() { } }", silent + "class D { D(int n) { } static void d() { } }",
			},
			"Add a private constructor to `D`, as to each class with only static members.",
		},
		"a field": {
			"Needs a serialVersionUID.", strings.Clone,
			[]string{
				"class A extends IOException {«»\n  static final long serialVersionUID = 1L;»\n}\n", "class B extends Exception {«»\n  static final long serialVersionUID = 1L;»\n  int b;\n}\n",
				"class C extends ShopException {«»\n  static final long serialVersionUID = 1L;»\n}\n",
			},
			[]string{"class D extends RuntimeException {«»\n  static final long serialVersionUID = 1L;»\n  int d;\n}\n", silent + "class D extends Shop { }"},
			"Add `static final long serialVersionUID = 1L;` to `D`, as to each exception class.",
		},
	})
}

func TestAnInsertionThatNoCommentNamesIsNoLesson(t *testing.T) {
	set := askedOnce(t, "Why is the transaction here?", each(inBody, "«»a.flush();\n»a.commit();", "«»b.flush();\n»b.commit();", "«»c.flush();\n»c.commit();"))
	check(t, set, silent+inBody("db.commit();"))
}

func TestEditsThatDifferInADetailMakeOneLesson(t *testing.T) {
	asked := each(inBody,
		"«Audit.record(Level.LOW, a)»Audit.note(a)»;", "«Audit.record(Level.HIGH, b.id())»Audit.note(b.id())»;", "«Audit.record(Level.MID, c)»Audit.note(c)»;")
	const comment, ordinary = "Levels are deprecated, take a note.", "Audit.record(kind(), order#);"
	check(t, askedOnce(t, comment, asked, inBody(ordinary)),
		inBody("«Audit.record(Level.TOP, d)»Audit.note(d)»;"), silent+inBody("Trace.record(Level.TOP, d);"))

	// Any two edits have something in common.
	for _, m := range find(t, askedOnce(t, comment, asked[:2], inBody(ordinary)), inBody("Audit.record(Level.TOP, d);")) {
		if m.Fix() != nil {
			t.Errorf("two edits gave the fix %+v", m.Fix())
		}
	}
}

func TestADeletionKeepsItsReason(t *testing.T) {
	asked := each(inBody,
		"«LOGGER.error(\"No file\", e);\n»»throw e;", "«LOGGER.warn(\"Lost {}\", id);\n»»throw new Lost(id);", "«LOGGER.info(\"Bad\");\n»»close();\nthrow bad();")
	const ordinary = `LOGGER.error("Step #", e); work(); LOGGER.info("Done"); return;`
	for comment, passed := range map[string][]string{"Log or throw.": nil, "Noisy.": {inBody(ordinary)}} {
		set := askedOnce(t, comment, asked, passed...)
		const logsAndThrows = `LOGGER.debug("Gone"); throw gone();`
		check(t, set, noFix+inBody(logsAndThrows), silent+inBody(`LOGGER.error("Gone", e); retry();`))
		for _, m := range find(t, set, inBody(logsAndThrows)) {
			if want := "Remove the call of `LOGGER.debug` before a `throw`."; !strings.Contains(m.Message(), want) {
				t.Errorf("says %q, want %q", m.Message(), want)
			}
		}
	}
}

func TestADeletionWithNoReasonIsNoLesson(t *testing.T) {
	asked := each(inBody, "a();\n«cache.clear();\n»»b();", "«cache.clear();\n»»return;", "c();\n«cache.clear();\n»»")
	const later = "d(); other.clear(); e();"
	check(t, askedOnce(t, "Please drop this needless clearing.", asked, inBody("x#(); cache.clear(); y#();"), inBody("cache.clear(); return;")), silent+inBody(later))
	// Code that is never let pass is its own reason.
	check(t, askedOnce(t, "Please drop this needless clearing.", asked), noFix+inBody(later))
}
