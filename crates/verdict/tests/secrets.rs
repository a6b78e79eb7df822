//! In each text, `«…»` marks what must be masked, and all else must stay.

use firstbad_verdict::secrets::{Secrets, Text};

fn typed_and_masked(marked: &str) -> [String; 2] {
    let parts = Vec::from_iter(marked.split(['«', '»']));
    let masked = parts.iter().enumerate().map(|(at, part)| if at % 2 == 1 { "***" } else { part });
    [parts.concat(), masked.collect()]
}

#[track_caller]
fn assert_cleans(secrets: &Secrets, kind: Text, texts: &str) {
    let wrong = texts.split("\n\n").map(typed_and_masked).filter_map(|[typed, masked]| {
        let cleaned = secrets.clean(&typed, kind);
        (cleaned != masked || secrets.clean(&masked, kind) != masked).then_some(cleaned)
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}

#[test]
fn credentials_are_masked_in_their_common_spellings() {
    let texts = r#"cannot use postgres://app:«p@ss/w0rd»@db:5432/shop?x=a@b
        redis://:«hunter2»@cache
        fatal: unable to access 'https://«a1b2c3»@example.org/o/r.git/'
        GET /v1?id=7&access_token=«abc»&page=2 and ?key=«Abc1»#top ?X-Amz-Signature=«0f9e»
        {"password": "«a \" b»", "user": "bob", "apiKey":"«k»", "client_secret": «12345»}
        body="{\"token\": \"«abc»\", \"n\": 1}"
        headers={'Authorization': 'Bearer «abc.def»', 'X-Auth-Token': b'«k»'}
        [('authorization', 'Bearer «a1b2»')]
        > authorization: Basic «Ym9iOnB3==»
        < Set-Cookie: «session=1a; Path=/»
        X-Api-Key: «abc»
        curl -s -H 'Authorization: token «abc»' -u bob:«pw» https://example.org
        - password: «correct horse battery»
        {user: bob, password: «two words», port: 5}
        token: «abc»
        INFO logging in with password: «swordfish»
        INFO got access_token: «a1b2c3» for bob
        Config { password: Some("«a b»"), port: 5 }
        :password => "«abc»", $cfg['db_pass'] = '«abc»';
        <password>«a b»</password>
        db_password=«abc» DB_PASS=«abc» MYSQL_PWD=«abc» PGPASSWORD=«abc» stripe_key=«abc»
        + export SECRET_KEY_BASE=«abc»; TOKEN_PROD='«a b»' ./run
        login(user=bob, password=«abc»)
        PASSWORD=«$3cret»
        Server=db;User Id=sa;Password=«a b»;Encrypt=no
        Driver=x;PWD={«a;b»};UID=sa
        run --access-token «abc» --Password=«abc» --api-key "«a b»" -Ddb.password=«abc» --user bob
        mysql -uroot -p«abc» shop; sshpass -p «abc» ssh -p 22 host
        Command '['psql', '--password', '«abc»', '--token', '-v']' returned 1
        dial bob:«abc»@tcp(db:3306)/shop {"url":"https:\/\/bob:«abc»@db\/x"}
        {"name":"DB_PASSWORD","value":"«abc»"} SSHPASS=«abc» GITHUB_PAT=«abc»
        jdbc:oracle:thin:bob/«abc»@db
        CREATE ROLE bob PASSWORD '«a b»';
        pushed with «ghp_0123456789abcdefghijklmnopqrstuvwxyz». Then «AKIAABCDEFGHIJKLMNOP»
        «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» has expired"#;
    let texts = Vec::from_iter(texts.lines().map(str::trim)).join("\n\n");
    assert_cleans(&Secrets::default(), Text::Output, &texts);
    let key = "-----BEGIN RSA PRIVATE KEY-----\n«MIIE\nowIB»\n-----END RSA PRIVATE KEY-----";
    assert_cleans(&Secrets::default(), Text::Output, key);
    assert_cleans(&Secrets::default(), Text::Output, "password: |\n  «a b»\nuser: bob");
}

#[test]
fn what_tells_one_failure_from_another_stays() {
    let texts = r#"SyntaxError: Unexpected token: name (a)
        Unexpected token 'else'
        error: invalid token: expired
        InvalidToken: Signature has expired
        token: not found in the cache
        auth: user is locked
        KeyError: 'password'
        FAILED tests/test_auth.py::test_password - assert token == 'abc'
        test_token: FAILED
        --- PASS: TestLogin, PASS=12 FAIL=3
        token = lexer.next()
        def login(user: str, password: str) -> None:
        t.py::test_lex[token=minus] example.org/o/secret:nightly ['password', 'email']
        run --credentials Cargo.toml
        duplicate key: 17, primary_key=True, sort_key=name, max_tokens=5, token_count=5
        Access denied for user 'bob' (using password: YES)
        password = None; API_TOKEN=$API_TOKEN; --token={name}; PWD=/home/bob
        name = input("Password: "), 7
        PASSWORD_FILE=/run/x TOKEN_URL=x GIT_AUTHOR_NAME=bob
        psql --no-password shop; mysql -p shop; docker run -u 1000:1000 -p 80:80 app
        "jsonwebtoken": "^9.0.0", tiktoken==0.5.1
        http://localhost:8080/users/@bob ssh://git@example.org/o/r http://[::1]:80/a@b
        npm_config_cache_max_age sk-learn-is-not-a-package Bearer token missing"#;
    let texts = Vec::from_iter(texts.lines().map(str::trim)).join("\n\n");
    assert_cleans(&Secrets::default(), Text::Output, &texts);
}

#[test]
fn a_known_value_is_masked_wherever_it_turns_up() {
    let secrets = Secrets::default();
    let settings = ["API_TOKEN=4f9Qz7Lm", "export db.password = 'two; words'", "DB_PASS=sesame"];
    settings.into_iter().for_each(|setting| secrets.learn_setting(setting));
    secrets.learn_setting("DATABASE_URL=postgres://app:Zq81xw@db/shop");
    secrets.learn_setting("SIGNING_KEY=the first long line\nthe second long line");
    for harmless in ["EDITOR=nano-editor", "USE_TOKEN=always", "API_KEY=1"] {
        secrets.learn_setting(harmless);
    }
    let output = "/bot«4f9Qz7Lm»/send, «two; words», «Zq81xw», «two%3B%20words», open «sesame», sesames test_sesame\n\n\
                  «the second long line»\n\nnano-editor always 1";
    assert_cleans(&secrets, Text::Output, output);
    assert_cleans(&secrets, Text::Name, "tests/sesame.py «4f9Qz7Lm» token=«abc»");
    assert_cleans(&secrets, Text::Code, "+token = next()\n+key = '«4f9Qz7Lm»'");
}

#[test]
fn a_command_keeps_its_words_and_teaches_its_secrets() {
    let marked = "env|API_TOKEN=«a b;c d»|sh|-c|DB_PASS=«Abc123x» ./t.sh -v|--password|«x y z w»|\
                  --secret=«e f g h»|curl|-u|bob:«pw»|-H|Authorization: Bearer «abc»|{}";
    let words = |text: &str| Vec::from_iter(text.split('|').map(str::to_owned));
    let ([typed, masked], secrets) = (typed_and_masked(marked), Secrets::default());
    assert_eq!(secrets.clean_command(&words(&typed)), words(&masked));
    assert_cleans(&secrets, Text::Output, "refused «a b;c d», «Abc123x» and «x y z w»");
}

#[test]
fn colours_go_before_secrets_are_looked_for() {
    let output = "\x1b[31mFAILED\x1b(B\x1b[m \x1b[1mtoken\x1b[0m=\x1b[32mabc\x1b[0m";
    assert_eq!(Secrets::default().clean(output, Text::Output), "FAILED token=***");
}

#[test]
fn any_text_is_cleaned_without_a_panic_and_a_command_keeps_its_length() {
    let pieces = "password|Token|_key|=|:|: | |\"|'|\\|\n|://|@|/|;|{|<|>|</|--|-p|mysql|curl|-u|é|한|\
                  Bearer|Authorization|-----BEGIN| PRIVATE KEY-----|-----END|ghp_|A1b2c3d4|?|(";
    let (pieces, mut rng) = (Vec::from_iter(pieces.split('|')), fastrand::Rng::with_seed(1));
    for _ in 0..1500 {
        let mut text =
            || String::from_iter((0..rng.usize(..9)).map(|_| pieces[rng.usize(..pieces.len())]));
        let (secrets, words) = (Secrets::default(), [text(), text(), text()]);
        assert_eq!(secrets.clean_command(&words).len(), 3, "{words:?}");
        let cleaned = secrets.clean(&words.concat(), Text::Output);
        assert!(cleaned == words.concat() || cleaned.contains("***"), "{words:?}");
    }
}
