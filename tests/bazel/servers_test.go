//go:build bazel

package bazel

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// serve runs a server until the test ends, and waits for it to listen.
func serve(t *testing.T, address string, server *exec.Cmd) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer log.Close()
	server.Stdout, server.Stderr = log, log
	check(t, server.Start())
	t.Cleanup(func() {
		check(t, server.Process.Signal(syscall.SIGTERM))
		_ = server.Wait() // it reports the signal
	})
	for range 300 {
		if connection, err := net.Dial("tcp", address); err == nil {
			check(t, connection.Close())
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	said, _ := os.ReadFile(log.Name())
	t.Fatalf("%v does not listen on %s:\n%s", server, address, said)
}

// startNginx serves dir/root, which takes uploads too, and returns its URL.
// It writes the path of each request to dir/requests.
func startNginx(t *testing.T, dir string) string {
	address := freeAddress(t)
	me, err := user.Current()
	check(t, err)
	check(t, writeFile(filepath.Join(dir, "nginx.conf"), fmt.Sprintf(`
daemon off; user %s; pid nginx.pid; events {}
http {
  log_format path $uri; access_log requests path;
  client_body_temp_path tmp; fastcgi_temp_path tmp; proxy_temp_path tmp; scgi_temp_path tmp; uwsgi_temp_path tmp;
  server { listen %s; root root; dav_methods PUT; create_full_put_path on; client_max_body_size 0; }
}`, me.Username, address)))
	serve(t, address, command(dir, "nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr"))
	return "http://" + address
}

// startRemoteCache returns the URL of an empty HTTP cache.
func startRemoteCache(t *testing.T) string { return startNginx(t, t.TempDir()) }

// startRemoteExecutor returns the URL of a BuildBox server.
func startRemoteExecutor(t *testing.T) string {
	bin := output(t, command(checkout, "tools/offline/install.sh", "buildbox"))
	dir, address := t.TempDir(), freeAddress(t)
	serve(t, address, command(dir, filepath.Join(bin, "buildbox-casd"),
		"--bind", address, "--buildbox-run", filepath.Join(bin, "buildbox-run-hosttools"), "--jobs", "2", dir))
	return "grpc://" + address
}
