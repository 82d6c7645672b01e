import pytest

from assistant_service.core.secrets import mask_secrets

RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
BODY = "\n".join([(RANDOM * 2)[:64]] * 5) + "\nZm9v=="
BEGIN, END = (f"-----{edge} OPENSSH PRIVATE KEY-----" for edge in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *(("found {} here", prefix + RANDOM) for prefix in ("sk-", "sk-ant-api03-", "ghp_", "hf_", "AIza", "xoxb-")),
        ("id {}", "AKIA" + RANDOM[:16].upper()),
        ("jwt {}", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("GET /{}/getMe", f"bot123456789:AA{RANDOM}"),
        ("Authorization: Bearer {}", RANDOM),
        ("authorization: Basic {}", "dXNlcjpwYXNz"),
        ("postgres://app:{}@db/main", "p@ss:w0rd"),
        ("Cookie: {}", f"session={RANDOM}; theme=dark"),
        ("DB_PASSWORD={}", "hunter"),
        ("DB_PASS={} next", "a,b;c&d1"),
        ("export OPENROUTER_API_KEY='{}'", "sk-or-" + RANDOM),
        ("AWS_SECRET_ACCESS_KEY = {}", f"{RANDOM}/x+y"),
        ('{{"password": "{}", "user": "me"}}', "it's a \\\" phrase"),
        ("db:\n  password: {}\n  port: 1", "swordfish"),
        ("login with token: {} failed", RANDOM),
        ("GET /?access_token={}&page=2", RANDOM),
        ("mysql --password {} db", "hunter2"),
        ("[client]\npassword = {}\n", "swordfish"),
        ("psk={}", "correcthorse"),
        ("[wifi-security]\npsk={}\n\n[ipv4]", "My home 2024"),
        ("wpa_passphrase={}\r\n", "correct horse battery"),
        ("wep-key0={}", "a1b2c3d4e5"),
        ("  password: {}  # production", "swordfish"),
        ("account work\npassword {}\nhost mail", "hunter22"),
        ("machine example.org login me password {}", "hunter22"),
        ("COMMAND=/usr/bin/mysql -u root -p{} db", "S3cret99"),
        ("curl -s -u me:{} https://example.org", "S3cret99"),
        ("sshpass -p {} ssh box", "S3cret99"),
        ("nmcli dev wifi connect Home password {}", "'my home 2024'"),
        ("<password>{}</password>", "S3cret99"),
        ("define('DB_PASSWORD', '{}');", "S3cret99"),
        ("CREATE USER a IDENTIFIED BY '{}';", "S3cret99"),
        ("Server=a;Uid=b;Pwd={};", "S3cret99"),
        ("root:{}:19000:0:::", f"$y$j9T$salt${RANDOM}"),
        ("sent with {}", f"SG.{RANDOM}.{RANDOM}"),
        *((template, RANDOM) for template in ("pass = {}", "requirepass {}", '"auth": "{}"', "client-key-data: {}")),
        *((template, RANDOM) for template in ("set -gx API_KEY {}", "env = HF_TOKEN,{}", "a=b;AccountKey={};c=d")),
        *((template, RANDOM) for template in ("GET /x?key={}&a=1", "https://{}@example.org/a.git", "APP_KEY={}")),
        ("a\n{}\nb", f"{BEGIN}\n{BODY}\n{END}"),
        ('"{}"', f"{BEGIN}\n{BODY}\n{END}".replace("\n", "\\n")),
        ("app: {}", f"{BEGIN}\n{BODY}\n{END}".replace("\n", "\napp: ")),
        ("{}\nthe log goes on", f"{BEGIN}\n{BODY}"),
        ("{}\n" + END, BODY),
    ],
)
def test_a_secret_is_masked_once_and_its_surroundings_stay(template, secret):
    masked = template.format("[masked]")
    assert mask_secrets(template.format(secret)) == (masked, 1)
    assert mask_secrets(masked) == (masked, 0)


@pytest.mark.parametrize(
    "text",
    [
        "sshd[812]: Failed password for root from 10.0.0.2 port 22",
        "sudo: pam_unix(sudo:auth): password: authentication failed",
        "sudo: me : TTY=pts/0 ; PWD=/home/me ; COMMAND=/usr/bin/passwd",
        "Accepted sk-ecdsa-sha2-nistp256-cert-v01@openssh.com",
        "npm_config_global_prefix_directory and hf_hub_download_with_retries",
        "Started systemd-ask-password-console.path - Dispatch Password Requests",
        "the bearer responsibilities are many",
        "max_tokens=4096 token=None password=******** secret=${SECRET} api_key=<your-key>",
        "password = getpass.getpass()\nif token == other:",
        "self.passwd = passwd\ntoken = first + second\nprint('token=' + token)",
        "the --password option is required",
        "passwd: files systemd",
        "password   required   pam_unix.so\npassword include system-auth\npassword incorrect",
        'SUPER_KEY=Mod4\nMOD_KEY = "SUPER"',
        f"PUBLIC_KEY={RANDOM}",
        "private_key=/home/Me/Certs/a.pem\nPrivateKey = server.key",
        'use_token=disabled eos_token = "</s>"',
        "Unexpected token: 'else'",
        "password: !secret db\npassword: ${DB_PASSWORD:?}",
        "ssh -p 2222 box; mysql -P3306 -p shop; docker run -u 1000:1000 x",
        "Failed login with password authentication",
        "passwd: /usr/bin/passwd",
        "SyntaxError: Unexpected token: identifier",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b at https://example.org:8080/a@b",
        f"expected {BEGIN} but the file was empty\nand the log goes on",
    ],
)
def test_ordinary_logs_and_prose_are_left_alone(text):
    assert mask_secrets(text) == (text, 0)


@pytest.mark.parametrize(
    "unit",
    ["eyJ", "-eyJaaaaaaaa", "sk-", "://a:", "token", "token ", "bearer ", BEGIN, "-", "1", "curl ", "nmcli ", "$6$ "],
)
def test_a_long_run_of_near_misses_is_passed_over(unit):
    text = unit * (200_000 // len(unit))
    assert mask_secrets(text) == (text, 0)
