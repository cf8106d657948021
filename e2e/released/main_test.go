// Package released holds today's Assay to what the release gave its users: keys, stored data and interfaces.
// It goes through the binary wherever it can, so that it stays as it is while code moves. See README.md.
package released

import (
	"bufio"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"assay/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// runTests passes each file under tests/ whose text stands in the source.
const runTests = `exec > "$1/tests.xml"
echo '<testsuite>'
for file in tests/*.txt; do
  echo "<testcase classname='shop' name='$(basename "$file" .txt)'>"
  grep -qFf "$file" src/*.cs || echo '<failure message="not in the source"/>'
  echo '</testcase>'
done
echo '</testsuite>'
`

// user has the files of testdata/inputs, and the repository that they name.
type user struct {
	*testenv.User
	t        *testing.T
	database string
}

func newUser(t *testing.T) *user {
	u := &user{User: testenv.NewUser(t), t: t, database: testenv.DatabaseURL(t)}
	u.Env = append(u.Env, "ASSAY_DATABASE_URL="+u.database, "TZ=UTC")

	const cart = "namespace Shop;\npublic class Cart {\n    public int Total(int price) => price * Tax.Rate;\n}\n"
	const tax = "namespace Shop;\npublic class Tax {\n    public const int Rate = 2;\n}\n"
	shop := testenv.NewRepo(t)
	first := shop.Commit("Start the shop", map[string]string{
		"run-tests.sh": runTests, "src/Cart.cs": cart, "src/Tax.cs": tax, "tests/cart.txt": "class Cart\n",
		"src/Wiring.cs": "namespace Shop;\npublic interface IClock { }\npublic class Clock : IClock { }\n" +
			"public class Wiring {\n    void Add(IServiceCollection services) { services.AddSingleton<IClock, Clock>(); }\n}\n",
	})
	shop.Commit("Give the cart a discount", map[string]string{
		"src/Cart.cs": cart + "class Discount { }\n", "tests/discount.txt": "class Discount\n",
	})
	shop.Commit("Round the tax to cents", map[string]string{
		"src/Tax.cs": tax + "class Rounding { }\n", "tests/rounding.txt": "class Rounding\n",
	})
	testenv.Check(t, os.Rename(shop.Dir, filepath.Join(u.Dir, "shop")))

	inputs := os.DirFS("testdata/inputs")
	testenv.Check(t, fs.WalkDir(inputs, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(inputs, name)
		u.Write(map[string]string{name: strings.ReplaceAll(string(text), "FIRST", first)})
		return err
	}))
	return u
}

// start starts a command that lasts as long as the test, and returns the address that it prints first.
func (u *user) start(args ...string) string {
	u.t.Helper()
	cmd := u.Command(args...)
	cmd.Env = append(slices.Clone(cmd.Env), "ASSAY_HOME="+testenv.TempDir(u.t))
	stdout, err := cmd.StdoutPipe()
	testenv.Check(u.t, err)
	testenv.Check(u.t, cmd.Start())
	u.t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	testenv.Check(u.t, err)
	return strings.TrimSuffix(strings.TrimSpace(line), "/")
}

// query decodes a query's rows, each an object of its columns.
func (u *user) query(into any, sql string) {
	u.t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, u.database)
	testenv.Check(u.t, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, `SET TIME ZONE 'UTC'`)
	testenv.Check(u.t, err)
	var rows []byte
	testenv.Check(u.t, conn.QueryRow(ctx, `SELECT coalesce(json_agg(q), '[]') FROM (`+sql+`) q`).Scan(&rows))
	testenv.Check(u.t, json.Unmarshal(rows, into))
}
