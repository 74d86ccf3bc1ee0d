//go:build tools

package update

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

// binDir has the packer.
var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "packer"); err != nil {
		log.Fatal(err)
	}
	if output, err := exec.Command("go", "build", "-o", binDir, "../../tools/packer").CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, output)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

func need(t *testing.T, tool string) string {
	t.Helper()
	for _, name := range []string{tool, "/usr/sbin/" + tool} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed", tool)
	}
	t.Skipf("%s is not installed", tool)
	return ""
}

// A studio is a folder to run commands in.
type studio struct {
	*testing.T
	dir string
	env []string
}

func newStudio(t *testing.T) *studio {
	return &studio{t, t.TempDir(), []string{"PATH=" + binDir + ":" + os.Getenv("PATH")}}
}

func (s *studio) command(script string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "bash", "-ec", script)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

func (s *studio) run(script string) string {
	s.Helper()
	output, err := s.command(script).CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (s *studio) refuses(code int, script, message string) {
	s.Helper()
	cmd := s.command(script)
	if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(output), message) {
		s.Errorf("%s: %v, without %q:\n%.1000s", script, cmd.ProcessState, message, output)
	}
}

var archives = []string{"Art.fores", "Game.love", "UI.vfs"}

// build packs tree in every format, into the folder out.
func (s *studio) build(out string, tree fixture.Tree) {
	game.Lay(s, filepath.Join(s.dir, out+"-files"), tree)
	for _, name := range archives {
		s.run(fmt.Sprintf("packer create %s/%s %[1]s-files", out, name))
	}
	s.run(fmt.Sprintf("packer index -o %s/Resources.foindex %[1]s/Art.fores", out))
}

// checkGame holds the folder game to a build.
func (s *studio) checkGame(out string) {
	s.Helper()
	s.run(fmt.Sprintf(`packer verify game/Art.fores game/Resources.foindex; packer diff game/Art.fores %s-files
		cmp game/UI.vfs %[1]s/UI.vfs; cmp game/Game.love %[1]s/Game.love`, out))
}

// edition returns about 2 MB of files, with another line in one for each n.
func edition(n int) fixture.Tree {
	tree := fixture.Tree{"text": fmt.Appendln(fixture.Prose(1, 20_000), n)}
	for i := range 1000 {
		tree[fmt.Sprintf("d/%03d", i)] = fmt.Append(fixture.Noise(byte(i), 2000), i)
	}
	return tree
}

// serve starts nginx on the studio's folder, and sets $URL. Below $URL/slow it
// sends 1 MB in a second, and below $URL/whole it has no ranges.
func (s *studio) serve(withTLS bool) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	game.Must(s, err)
	address, scheme, listen := listener.Addr().String(), "http", ""
	game.Must(s, listener.Close())
	if withTLS {
		s.writeCertificate()
		scheme, listen = "https", "ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem"
	}
	config := fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; events {}
		http {
			client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
			log_format sizes '$body_bytes_sent $uri'; access_log access.log sizes;
			log_not_found off; gzip on; gzip_types *;
			server {
				listen %s %s; root %[3]q;
				location /slow/ { alias "%[3]s/"; limit_rate 1m; }
				location /whole/ { alias "%[3]s/"; max_ranges 0; }
			}
		}`, address, listen, s.dir)
	game.Lay(s, s.dir, fixture.Tree{"nginx.conf": []byte(config)})
	nginx := exec.Command(need(s.T, "nginx"), "-p", s.dir, "-c", "nginx.conf", "-e", "stderr")
	nginx.Stderr = s.Output()
	game.Must(s, nginx.Start())
	s.Cleanup(func() {
		_ = nginx.Process.Signal(syscall.SIGTERM)
		_ = nginx.Wait()
	})
	s.waitFor("nginx", func() bool {
		_, err := os.Stat(filepath.Join(s.dir, "nginx.pid")) // written once it listens
		return err == nil
	})
	s.env = append(s.env, "URL="+scheme+"://"+address)
}

// writeCertificate borrows the one that Go's test servers have for 127.0.0.1.
func (s *studio) writeCertificate() {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	game.Must(s, err)
	game.Lay(s, s.dir, fixture.Tree{
		"cert.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		"key.pem":  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	})
}

func (s *studio) waitFor(what string, happened func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waiting for %s in vain", what)
		}
	}
}

// cost returns what nginx has logged since the last call, which must be for
// plain HTTP.
func (s *studio) cost() (bytes, requests int) {
	// nginx has one thread, so it logs this request after those that have ended.
	s.run(`address=${URL#http://}; exec 3<>/dev/tcp/${address/://}; printf 'HEAD /end HTTP/1.0\r\n\r\n' >&3; cat <&3`)
	for line := range strings.Lines(s.run("cat access.log; : >access.log")) {
		var size int
		if _, err := fmt.Sscan(line, &size); err == nil && !strings.HasSuffix(line, " /end\n") {
			bytes, requests = bytes+size, requests+1
		}
	}
	return bytes, requests
}
