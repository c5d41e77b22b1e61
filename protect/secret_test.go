package protect

import (
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sdj/testrepo"
)

func TestMain(m *testing.M) { testrepo.Main(m) }

// Secrets are put together here so that the repository holds none.
func noise(n int) string { return strings.Repeat("aB3dE6gH9jK2mN5pQ8", n)[:n] }

var (
	githubToken = "ghp" + "_" + noise(36)
	keyHeader   = "-----BEGIN RSA PRIVATE" + " KEY-----"
	keyFooter   = "-----END RSA PRIVATE" + " KEY-----"
	privateKey  = keyHeader + "\n" + strings.Repeat(noise(64)+"\n", 25) + noise(10) + "==\n" + keyFooter
)

// CFG-002
func TestKnownShapesAreFoundAndMasked(t *testing.T) {
	for secret, want := range map[string]string{
		githubToken:                    "GitHub token",
		"github_pat" + "_" + noise(82): "GitHub token",
		"ghs" + "_123456_eyJ" + noise(33) + ".eyJ" + noise(400) + "." + noise(40) + "-_" + noise(44): "GitHub token",
		"glpat" + "-" + noise(27) + ".01." + noise(9):                                                "GitLab token",
		"ya29" + ".c.c0" + noise(1000):                                                               "Google OAuth secret",
		"pypi" + "-AgE" + noise(700):                                                                 "PyPI token",
		"xai" + "-" + noise(80):                                                                      "xAI key",
		"gsk" + "_" + noise(52):                                                                      "Groq key",
		"dckr_pat" + "_" + noise(27):                                                                 "Docker token",
		"sk-ant" + "-api03-" + noise(90):                                                             "Anthropic key",
		"sk-proj" + "-" + noise(60):                                                                  "OpenAI key",
		"AKIA" + strings.ToUpper(noise(16)):                                                          "AWS access key",
		"AIza" + noise(35):                                                                           "Google API key",
		"xoxb" + "-123456-" + noise(24):                                                              "Slack token",
		privateKey:                                                                                   "private key",
		strings.ReplaceAll(privateKey, "\n", `\n`):                                                   "private key",
		strings.ReplaceAll(privateKey, "\n", "\r\n+ "):                                               "private key",
		keyHeader + "\n" + noise(64):                                                                 "private key",
		strings.Replace(privateKey, "\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,"+strings.Repeat("0F", 16)+"\n\n", 1): "private key",
	} {
		for _, before := range []string{"", "key=", `"one\n`, "\x1b[31m", "t%3D"} {
			text := "first\n" + before + secret + " end"
			if got, _ := FindSecretIn([]byte(text)); got != (Secret{want, 2}) {
				t.Errorf("%.40q: found %+v, want %s", text, got, want)
			}
			if got := NewMasker(nil).Mask(text); got != "first\n"+before+"[masked] end" {
				t.Errorf("%.40q: masked as %q", text, got)
			}
		}
	}
}

// CFG-002: a token may hold dots, but not the one that ends its sentence.
func TestMaskKeepsTheFullStop(t *testing.T) {
	if got := NewMasker(nil).Mask("Use ya29" + "." + noise(90) + ". Then"); got != "Use [masked]. Then" {
		t.Errorf("got %q", got)
	}
}

// CFG-002
func TestOrdinaryTextIsNoSecret(t *testing.T) {
	for _, text := range []string{
		"", "AKIA" + "IOSFODNN7EXAMPLE", "ghp_" + strings.Repeat("x", 36), "sk-ant-your-api-key-goes-right-here",
		"task-" + noise(40), "npm_config_registry", "sk-learn-is-a-library-with-a-very-long-name",
		keyHeader + "\n...\n" + keyFooter, "if line == `" + keyHeader + "` { // " + strings.Repeat("0f", 20),
		"sk-ant" + "-api03-test-key-for-unit-tests", "xoxb" + "-not-a-real-slack-bot-token", "const ASIA" + "PACIFICSOUTHEASTREGION = 1",
		"AGFzbQ/AKIA" + strings.Repeat("A", 40), "AGFzbQ+AKIA" + strings.Repeat("A", 16) + "gB", "ghs_client.installations.list_repositories_for_user()",
		"-----BEGIN CERTIFICATE-----\n" + noise(64),
	} {
		if secret, found := FindSecretIn([]byte(text)); found {
			t.Errorf("%q taken for a %s", text, secret.Kind)
		}
	}
}

// CFG-002
func TestEnvironmentValues(t *testing.T) {
	for pair, secret := range map[string]string{
		"MY_API_KEY=" + noise(20):                             noise(20),
		"PGPASSWORD=hunter2!x":                                "hunter2!x",
		"AWS_SECRET_ACCESS_KEY=/" + noise(39):                 "/" + noise(39),
		`db_pass=a"quoted"1`:                                  `a\"quoted\"1`,
		"DATABASE_URL=postgres://me:s3cr3t-pw@db/main":        "s3cr3t-pw",
		"REDIS_URL=redis://:p%2fw%21-1234@db":                 "p%2fw%21-1234",
		"DATABASE_URL=mysql://me:s3cr#t%pw@db/main":           "s3cr#t%pw",
		"SMTP_URL=smtp://me:s3cr3t-pw@mail?from=a@b":          "s3cr3t-pw",
		"MYSQL_PWD=hunter2!x":                                 "hunter2!x",
		"WALLET_PRIVATEKEY=" + noise(40):                      noise(40),
		"SLACK_WEBHOOK_URL=https://host.test/T1/" + noise(24): "https://host.test/T1/" + noise(24),
		"SIGNING_KEY=" + noise(30) + "\nsecond+line9":         "second+line9",
	} {
		if got := NewMasker([]string{pair}).Mask("<" + secret + ">"); got != "<[masked]>" {
			t.Errorf("%s: got %q", pair, got)
		}
	}
	for _, pair := range []string{
		"USE_TOKEN=true", "API_KEY=abc12", "PGPASSWORD=postgres", "SSH_AUTH_SOCK=agent.12345", "MAX_TOKENS=100000000",
		"GOOGLE_APPLICATION_CREDENTIALS=/etc/Keys/app1.json", "TLS_KEY=./certs/dev1.pem", "GIT_AUTHOR_EMAIL=sam1@host.test",
		"GIT_CONFIG_KEY_0=safe.directory", "PWD=/somewhere/else", "TOKEN=",
		"AUTH_SERVICE_URL=http://localhost:8080", "AUTH_ISSUER=https://accounts.host.test/realms/main", "GCM_CREDENTIAL_STORE=secretservice",
		"SONAR_PROJECT_KEY=acme_web-shop", "CI_CACHE_KEY=linux-node-22", "REGISTRY=http://localhost:4873/@acme/packages",
	} {
		if secret, found := NewMasker([]string{pair}).Find([]byte(pair)); found {
			t.Errorf("%s taken for the %s", pair, secret.Kind)
		}
	}
}

// CFG-002: however a stream is cut into writes, it is masked like the whole text.
func TestWriterAgreesWithMask(t *testing.T) {
	masker := NewMasker([]string{"TOKEN=v4lue-of-env"})
	pieces := []string{githubToken, privateKey, keyHeader, keyFooter, noise(64), "v4lue-of-env", "\n", " ", "text", strings.Repeat(". ", maxPending/2-10)}
	rapid.Check(t, func(t *rapid.T) {
		var text, got strings.Builder
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(pieces)-1), 0, 12).Draw(t, "pieces") {
			text.WriteString(pieces[i])
		}
		w := masker.Writer(&got)
		for chunk := range slices.Chunk([]byte(text.String()), rapid.SampledFrom([]int{3, 17, 65, 4096, 1 << 20}).Draw(t, "size")) {
			if _, err := w.Write(chunk); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Close(); err != nil || got.String() != masker.Mask(text.String()) {
			t.Fatalf("the stream differs from Mask (%v)", err)
		}
	})
}

func TestWriterHoldsLittleBack(t *testing.T) {
	var got strings.Builder
	w := NewMasker(nil).Writer(&got)
	if _, err := io.WriteString(w, "a line\nhalf"); err != nil || got.String() != "a line\n" {
		t.Fatalf("passed on %q, %v", got.String(), err)
	}
	const size = 4 << 20
	if _, err := io.WriteString(w, strings.Repeat(".", size)); err != nil || got.Len() < size-2*maxPending {
		t.Fatalf("passed on only %d bytes of an endless line, %v", got.Len(), err)
	}
}

func BenchmarkWriter(b *testing.B) {
	block := []byte(strings.Repeat(`{"type":"assistant","text":"the task asks for a github login, so npm might help"}`+"\n", 400))
	w := NewMasker([]string{"TOKEN=" + noise(30)}).Writer(io.Discard)
	b.SetBytes(int64(len(block)))
	for b.Loop() {
		_, _ = w.Write(block)
	}
}
