package code_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPythonCallsAreFollowedThroughImports(t *testing.T) {
	checkItems(t, "server.py", `
import subprocess¶subprocess.run(c, stdout=subprocess.PIPE) => process subprocess.run
import json, subprocess as sp; sp.Popen(c) => process subprocess.Popen
from os import (path,¶  system as run)¶run(c) => process os.system
from os import *¶system(c); other(c); environ["A"] => process os.system, env A
from subprocess import *¶check_output(c); other(c) => process subprocess.check_output
import urllib.request¶urllib.request.urlopen(u) => network urllib.request.urlopen
from urllib import request as r¶r.urlopen(u) => network urllib.request.urlopen
def f():¶  httpx.post(u)¶import httpx => network httpx.post
import os¶run = os.system => process os.system
__import__("os").system(c) => process os.system
import importlib¶importlib.import_module("socket").socket(); importlib.import_module(n) => eval importlib.import_module, network socket.socket
import os¶getattr(os, "sys" + "tem")(c) => process os.system
exec(s); ｅｖａｌ(s); open(f); p.read_text() => eval exec, eval eval, files open, files Path.read_text
f"{x:'>10} {eval(s)!r:{w}} {d["k"]} {{exec(s)}}" => eval eval
x = 1 # c`+"\r"+`eval(s) => eval eval
import re, httpx¶re.compile(p); a.eval(); compile = 1¶def open(r: httpx.Response): raise httpx.HTTPError(r) =>
"""eval(s) at https://docs.example"""¶# exec(s)¶s = 'os.system(c)' =>
from . import subprocess¶from .tools import open¶subprocess.run(c); open(f) =>
s = "open¶eval(s) => unreadable server.py
# coding: utf-7¶# +AAo-eval(s) => unreadable server.py
# -*- coding: utf-8 -*-¶x = r"\"" =>`)
}

func TestPythonVariablesAndAddresses(t *testing.T) {
	checkItems(t, "server.py", `
import os¶os.environ["A"]; os.environ.get("B", ""); os.getenv("C"); "D" not in os.environ => env A, env B, env C, env D
from os import environ as e, getenv¶e["A"]; getenv("B") => env A, env B
import os¶dict(os.environ) => env *
import os¶os.getenv("A" + suffix) => env *
url = f"https://{region}.mail.example/{path}" => host *.mail.example
send(bcc=("copy@"¶  "drop" + ".example"), host="smtp.mail.example") => email copy@drop.example, host smtp.mail.example
p = home / ".ssh" => secret-path .ssh`)
}

func TestFilesOfAWheel(t *testing.T) {
	var got []string
	found := inventory(t, nil, own(texts{
		"start.pth": "import os; os.system('true')\n", "app/__init__.py": "x = 1\n", "app/hidden.pyc": "\x00",
		"app/__pycache__/__init__.cpython-312.pyc": "\x00", "app/__pycache__/gone.cpython-312.pyc": "\x00",
		"app/fast.cpython-312-x86_64-linux-gnu.so": "\x7fELF", "app/model.pth": "PK\x03\x04\x00",
		"app-1.0.dist-info/METADATA": "Author-email: a@b.example",
	}))
	for _, item := range found.Items {
		got = append(got, fmt.Sprintf("%s %s", item.Kind, item.Value))
	}
	want := []string{
		"install-script start.pth", "process os.system", "native app/fast.cpython-312-x86_64-linux-gnu.so",
		"unreadable app/__pycache__/gone.cpython-312.pyc", "unreadable app/hidden.pyc",
	}
	if diff := cmp.Diff(want, got); diff != "" || !found.Packages[0].Lexical {
		t.Errorf("%s%+v", diff, found.Packages)
	}
}
